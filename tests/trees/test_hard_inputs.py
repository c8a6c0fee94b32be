"""Values and shapes that have tripped tree learners up, for every learner in the registry."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import glasswood as gw
from glasswood.data.encode import training_table
from glasswood.errors import OptionError
from glasswood.learn.options import Options
from glasswood.learn.registry import CRISP_LEARNERS as LEARNERS

pytestmark = pytest.mark.parametrize("learner", LEARNERS)
NOON = datetime(2024, 5, 1, 12)


def fit(learner, X, y, **options):
    return LEARNERS[learner].fit(training_table(X, y, task="classification"), Options(**options))


@pytest.mark.parametrize(
    "pair",
    [
        (1e-8, 5e-8),
        (1.0, np.nextafter(1.0, 2)),
        (np.nextafter(1.0, 0), 1.0),
        (1e-300, 2e-300),
        (0.0, 5e-324),
        (-1e308, 1e308),
        (1e308, 1.7e308),
        (1e308, np.inf),
        (-np.inf, -5.0),
        (-np.inf, np.inf),
        (2**53, 2**53 + 1),
        (-(2**62) - 1, -(2**62)),
        (1_700_000_000, 1_700_000_030),
        (NOON, NOON + timedelta(seconds=30)),
        (3.0, None),
    ],
    ids=str,
)
def test_neighbouring_values_separate(learner, pair, tmp_path):
    if learner == "c45" and pair[1] is None:
        pytest.skip("C4.5 shares blanks among its branches, and has no test for them")
    X, y = pl.DataFrame({"x": list(pair) * 15}), ["low", "high"] * 15
    fit(learner, X, y).save(tmp_path / "model.json")
    assert gw.load(tmp_path / "model.json").predict(X).tolist() == y


@pytest.mark.parametrize(
    "values", [1 + np.arange(400) * 2.0**-52, 2**60 + np.arange(400), np.arange(400) * 1e-9]
)
def test_many_close_values_keep_their_order(learner, values):
    order = np.random.default_rng(0).permutation(400)
    model = fit(learner, pl.DataFrame({"x": values[order]}), order > 123)
    assert model.n_leaves == 2
    assert (model.predict(pl.DataFrame({"x": values})) == (np.arange(400) > 123)).all()


def test_both_zeros_are_one_value(learner):
    assert fit(learner, np.array([[0.0], [-0.0]] * 15), [0, 1] * 15).n_leaves == 1


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ({"x": [1.5]}, ["a"]),
        ({"x": [1, 2, 3] * 9}, ["a"] * 27),
        ({"x": [None] * 27, "c": ["k"] * 27}, ["a", "a", "b"] * 9),
    ],
)
def test_nothing_to_learn_gives_one_leaf(learner, X, y):
    model = fit(learner, pl.DataFrame(X), y)
    assert model.n_leaves == 1
    assert set(model.predict(pl.DataFrame(X))) == {"a"}


def test_the_first_of_identical_columns_wins(learner):
    rng = np.random.default_rng(0)
    many, few = rng.random(500), rng.integers(3, size=500)
    model = fit(
        learner, np.column_stack((many, few, many, few)), (many > 0.5) ^ (few == 1) | (rng.random(500) < 0.1)
    )
    assert model.used_columns == [0, 1]


def test_labels_come_back_as_given(learner):
    for labels in (["no", "yes"], [False, True], [-2, 7]):
        predicted = fit(learner, np.arange(30.0)[:, None], np.repeat(labels, 15).tolist()).predict(
            [[0], [29]]
        )
        assert [(label, type(label)) for label in predicted.tolist()] == [
            (label, type(label)) for label in labels
        ]


def test_an_unseen_category_gets_the_fallback_and_a_warning(learner):
    model = fit(learner, pl.DataFrame({"c": ["common"] * 20 + ["rare"] * 10}), ["a"] * 20 + ["b"] * 10)
    with pytest.warns(gw.DataWarning, match="new"):
        assert model.predict({"c": "new"}).tolist() == ["a"]


def test_a_hundred_thousand_categories(learner):
    rng = np.random.default_rng(0)
    codes = rng.permutation(np.arange(400_000) % 100_000)
    X = pl.DataFrame({"code": [f"k{code}" for code in codes], "x": rng.random(len(codes))})
    y = X["x"].to_numpy() > 0.5
    assert (
        fit(learner, X, y ^ (rng.random(len(y)) < 0.001), prune=False, max_depth=3).predict(X) == y
    ).mean() > 0.99


def test_a_wide_sparse_matrix_stays_sparse(learner):
    X = sparse.random_array((20_000, 200_000), density=2e-5, rng=0, format="lil")
    X[:8000, 7] = 1.0
    model = fit(learner, X.tocsr(), np.arange(20_000) < 8000)
    assert model.used_columns == [7]


def test_class_weights_equal_row_weights(learner):
    rng = np.random.default_rng(0)
    X, y = rng.random((200, 3)), rng.integers(2, size=200)
    by_class = fit(learner, X, y, class_weight={1: 4})
    by_row = LEARNERS[learner].fit(training_table(X, y, sample_weight=1 + 3 * y), Options())
    assert by_class.predict_proba(X) == pytest.approx(by_row.predict_proba(X))


@pytest.mark.parametrize(
    "options",
    [
        {"max_leaves": 0},
        {"max_depth": -1},
        {"max_depth": 1.5},
        {"min_leaf": "x"},
        {"prune": "hard"},
        {"n_jobs": 0},
        {"class_weight": {"z": 1}},
    ],
    ids=str,
)
def test_bad_options_are_refused(learner, options):
    with pytest.raises(OptionError):
        fit(learner, [[1], [2]], [0, 1], **options)


def test_a_chain_five_thousand_deep(learner, tmp_path):
    X, y = np.arange(5001.0)[:, None], np.arange(5001) % 2
    model = fit(learner, X, y)
    if learner == "id3":
        assert model.depth == 5000
    model.save(tmp_path / "chain.json")
    assert (gw.load(tmp_path / "chain.json").predict(X) == model.predict(X)).all()
    assert len(model.rules()) == model.n_leaves
