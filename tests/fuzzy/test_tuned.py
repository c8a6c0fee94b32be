"""The tuned fuzzy tree: its mathematics, its promises and its hard inputs."""

import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn.utils.estimator_checks import parametrize_with_checks

import glasswood as gw
from glasswood.data.encode import training_table
from glasswood.errors import OptionError
from glasswood.learn.fuzzy import tuned
from glasswood.learn.fuzzy.tuned.assemble import fuzzy_model
from glasswood.learn.fuzzy.tuned.loss import SHARPNESS, Loss, Parts
from glasswood.learn.fuzzy.tuned.slopes import shared, slopes_of
from glasswood.learn.fuzzy.tuned.tuning import Draft, Tuner
from glasswood.learn.options import Options, Watcher
from glasswood.learn.trees import default
from glasswood.models.fuzzy.terms import Term

both_tasks = pytest.mark.parametrize("task", ["classification", "regression"])
ESTIMATORS = {"classification": gw.FuzzyTreeClassifier, "regression": gw.FuzzyTreeRegressor}


def mixed(task, n_rows=400, seed=0):
    """A slanted trend in two numbers, with a category and blanks."""
    rng = np.random.default_rng(seed)
    a, b, colour = rng.normal(size=n_rows), rng.normal(50, 10, n_rows), rng.choice(list("rgb"), n_rows)
    y = a + (b - 50) / 10 + (colour == "r") + rng.normal(0, 0.3, n_rows)
    frame = pl.DataFrame({"a": np.where(rng.random(n_rows) < 0.05, np.nan, a), "b": b, "colour": colour})
    return frame, np.digitize(y, [-0.5, 1.0]) if task == "classification" else y


def softened(task):
    frame, y = mixed(task)
    table = training_table(frame, y, task=task, sample_weight=np.arange(len(y)) % 3 + 1)
    crisp = default.fit(table, Options(max_leaves=12, prune=False), Watcher())
    return table, crisp, slopes_of(crisp.tree, table), Tuner(crisp.tree, table)


@both_tasks
def test_the_loss_is_that_of_the_models_own_predictions(task):
    table, crisp, slopes, tuner = softened(task)
    ends = [slopes.on_nodes(end) for end in slopes.ends()]
    value = tuner.leaves.values(tuner.leaves.start(crisp.tree.value))
    parts = Parts(*ends, value)
    answers = fuzzy_model(crisp.tree, parts, table, SHARPNESS, crisp.training).values(table)
    if task == "classification":
        losses = -np.log(answers[np.arange(table.n_rows), table.y])
    else:
        losses = (answers[:, 0] - tuner.leaves.y) ** 2
    assert Loss(crisp.tree, table, tuner.leaves.y)(parts)[0] == pytest.approx(losses @ table.weights)


@both_tasks
@pytest.mark.parametrize("in_order", [False, True])
def test_the_gradient_matches_finite_differences(task, in_order):
    table, crisp, slopes, tuner = softened(task)
    slopes, tree = shared(slopes, crisp.tree), crisp.tree
    start, loss, n = tuner.leaves.start(tree.value), Loss(tree, table, tuner.leaves.y), len(slopes)

    def cost(point):
        moved = replace(slopes, shift=point[:n], log_width=1 + point[n : 2 * n])
        draft = Draft(tree, moved, start + point[2 * n :].reshape(start.shape))
        return tuner.cost(draft, loss, start, in_order)

    point = np.random.default_rng(0).normal(0, 0.3, 2 * n + start.size)
    measured = [(cost(point + h)[0] - cost(point - h)[0]) / 2e-7 for h in 1e-7 * np.eye(len(point))]
    np.testing.assert_allclose(cost(point)[1], measured, rtol=1e-4, atol=1e-3)


@both_tasks
def test_it_beats_the_crisp_tree_on_a_slanted_trend(task):
    training, test = mixed(task), mixed(task, 4000, seed=1)
    crisp = (gw.TreeClassifier if task == "classification" else gw.TreeRegressor)(16).fit(*training)
    assert ESTIMATORS[task](16).fit(*training).score(*test) > crisp.score(*test) + 0.03


@both_tasks
@pytest.mark.parametrize("seed", range(3))
def test_terms_are_ordered_and_named_and_the_rules_share_each_row(task, seed):
    frame, y = mixed(task, seed=seed)
    model = ESTIMATORS[task](24).fit(frame, y).model_
    assert model.n_leaves <= 24
    assert sorted(model.terms) == [0, 1]
    for terms in model.terms.values():
        assert len({term.name for term in terms}) == len(terms)
        ends = np.array([(term.rise.foot, term.rise.top) for term in terms[1:]])
        assert (ends[:, 0] < ends[:, 1]).all()
        assert (np.diff(ends, axis=0) >= 0).all()
    np.testing.assert_allclose(model.strengths(model.encode(frame)).sum(axis=1), 1)


@both_tasks
def test_the_printed_numbers_are_the_model(task):
    frame, y = mixed(task)
    model = ESTIMATORS[task](8).fit(frame, y).model_
    table, sums = model.encode(frame), 0
    for rule in model.rules():
        if task == "classification":
            printed = dict(part.split() for part in rule.spread.split(", "))
            gives = [float(printed[str(label)]) for label in model.classes]
        else:
            gives = [float(rule.outcome.prediction_text)]
        strength = np.prod([one.degrees(table.column(one.column)) for one in rule.conditions], axis=0)
        sums = sums + np.outer(strength, gives)
    expected = model.degrees(table) if task == "classification" else model.values(table)
    np.testing.assert_allclose(sums, expected, atol=1e-12)
    points = {float(number) for number in re.findall(r"(?:from|to) (-?[\d.]+)", str(model))}
    slopes = [one.term.rise or one.term.fall for one in model.conditions if isinstance(one.term, Term)]
    assert {end for slope in slopes for end in (slope.foot, slope.top)} <= points


@both_tasks
def test_its_own_size_is_at_most_twice_the_crisp_trees(task):
    frame, y = mixed(task)
    crisp = (gw.TreeClassifier if task == "classification" else gw.TreeRegressor)().fit(frame, y)
    assert 1 < ESTIMATORS[task]().fit(frame, y).model_.n_leaves <= 2 * crisp.model_.n_leaves


@both_tasks
def test_a_true_step_stays_sharp(task):
    x = np.random.default_rng(0).uniform(0, 100, (2000, 1))
    estimator = ESTIMATORS[task]().fit(x, (x[:, 0] > 30) * 1)
    np.testing.assert_allclose(estimator.predict([[29.0], [31.0]]), [0, 1], atol=0.01)


def test_a_line_takes_few_rules_and_no_prediction_leaves_the_targets_range():
    x = np.linspace(0, 10, 200)[:, None]
    estimator = gw.FuzzyTreeRegressor(2).fit(x, 3 * x[:, 0])
    assert estimator.score(x, 3 * x[:, 0]) > 0.995
    assert 0 <= estimator.predict([[-1e9]])[0] < estimator.predict([[np.inf]])[0] <= 30


@pytest.mark.parametrize(
    "values",
    [
        [1e-8, 2e-8, 5e-8, 6e-8],
        [1.0 + step * 2.0**-52 for step in range(4)],
        [1e-300, 2e-300, 3e-300, 4e-300],
        [-1.7e308, -1e308, 1e308, 1.7e308],
        [-np.inf, 0.0, 1.0, np.inf],
        [2**53 + step for step in range(4)],
        [0.0, 1.0, 2.0, 1e12],
        [date(2024, 1, 1) + timedelta(days) for days in range(4)],
        [1.0, 2.0, None, None],
    ],
)
def test_hard_values_separate(values, tmp_path):
    frame, y = pl.DataFrame({"x": values * 10}), ["a", "a", "b", "b"] * 10
    model = gw.FuzzyTreeClassifier().fit(frame, y).model_
    model.save(tmp_path / "model.json")
    assert model.predict(frame).tolist() == y
    np.testing.assert_array_equal(
        gw.load(tmp_path / "model.json").predict_proba(frame), model.predict_proba(frame)
    )


@pytest.mark.parametrize(
    ("X", "y"), [([[1.0]], [3]), ([[1.0], [2.0]], [3, 3]), ([[np.nan], [np.nan]], [3, 3])]
)
@both_tasks
def test_tables_with_nothing_to_learn(task, X, y):
    model = ESTIMATORS[task]().fit(X, y).model_
    assert model.predict(X).tolist() == y
    assert "<svg" in model.export("svg")


def test_a_tree_of_categories_is_the_crisp_tree():
    frame, y = mixed("classification")
    fuzzy, crisp = (make(4).fit(frame[["colour"]], y) for make in (gw.FuzzyTreeClassifier, gw.TreeClassifier))
    np.testing.assert_allclose(fuzzy.predict_proba(frame), crisp.model_.predict_proba(frame))


@both_tasks
def test_a_weight_counts_as_copies(task):
    frame, y = mixed(task, 200)
    counts = np.arange(200) % 3 + 1
    copies = np.repeat(np.arange(200), counts)
    weighted = ESTIMATORS[task](4, prune=False).fit(frame, y, counts)
    copied = ESTIMATORS[task](4, prune=False).fit(frame[copies], y[copies])
    assert weighted.model_.terms == copied.model_.terms
    np.testing.assert_allclose(weighted.predict(frame), copied.predict(frame))


def test_sparse_and_dense_tables_agree_whatever_the_threads():
    rng = np.random.default_rng(0)
    X = rng.random((300, 5)) * (rng.random((300, 5)) < 0.5)
    y = X[:, 0] > X[:, 1]
    dense, sparse = (
        gw.FuzzyTreeClassifier(2, n_jobs=1).fit(X, y),
        gw.FuzzyTreeClassifier(2).fit(csr_array(X), y),
    )
    np.testing.assert_allclose(dense.predict_proba(X), sparse.predict_proba(csr_array(X)))


def test_a_sampled_table_keeps_its_rare_rows(monkeypatch):
    monkeypatch.setattr(tuned, "_SAMPLE_SIZES", (100, 100))
    monkeypatch.setattr(tuned, "_ROWS_A_LEAF", 50)
    x = np.arange(20_000.0)[:, None]
    model = gw.FuzzyTreeClassifier().fit(x, x[:, 0] >= 19_990).model_
    assert model.predict([[19_000.0], [19_999.0]]).tolist() == [False, True]
    assert model.tree.weight[0] == pytest.approx(20_000)


@pytest.mark.parametrize(
    "options", [{"max_leaves": 0}, {"prune": "reduced-error"}, {"prune": "x", "max_leaves": 4}]
)
def test_bad_options_are_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        gw.FuzzyTreeClassifier(**options).fit(*mixed("classification"))


@parametrize_with_checks([gw.FuzzyTreeClassifier(), gw.FuzzyTreeRegressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
