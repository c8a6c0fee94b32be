"""Naive Bayes against the car-theft example, scikit-learn and itself in batches."""

import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import ROOT

import glasswood as gw
from glasswood.errors import DataError, ModelFileError, OptionError

NB = gw.NaiveBayesClassifier
CARS = gw.read_table(ROOT / "examples/car_theft.csv")
QUERY = {"Color": "Red", "Type": "SUV", "Origin": "Domestic"}


def cars(**options):
    return NB(**options).fit(CARS.drop("Stolen"), CARS["Stolen"]).model_


def mixed(n_rows, seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(["a", "b", "c"], n_rows)
    frame = pd.DataFrame(
        {
            "size": rng.normal(size=n_rows) + (y == "a") + 1e9,
            "colour": [f"shade {rng.integers(3 + 4 * (label == 'b'))}" for label in y],
            "ok": rng.choice(["yes", "no"], n_rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=n_rows), "D"),
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.2), y


@parametrize_with_checks([NB()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("alpha", "yes", "no", "scores", "chance"),
    [
        (0, [3 / 5, 1 / 5, 2 / 5], [2 / 5, 3 / 5, 3 / 5], (0.024, 0.072), 0.75),
        (1, [4 / 7, 2 / 7, 3 / 7], [3 / 7, 4 / 7, 4 / 7], (0.034985, 0.069971), 2 / 3),
        (1.5, [9 / 16, 5 / 16, 7 / 16], [7 / 16, 9 / 16, 9 / 16], (0.038452, 0.069214), 9 / 14),
    ],
)
def test_car_theft(alpha, yes, no, scores, chance):
    why = cars(alpha=alpha).explain(QUERY)
    assert why.prediction == "No"
    assert [own["Yes"] for own in why.factors.values()] == pytest.approx(yes)
    assert [own["No"] for own in why.factors.values()] == pytest.approx(no)
    assert (why.scores["Yes"], why.scores["No"]) == pytest.approx(scores, abs=1e-6)
    assert why.probabilities["No"] == pytest.approx(chance)
    assert why.evidence["Type"] == pytest.approx(math.log(no[1] / yes[1]))


def test_the_explanation_prints_the_fractions_and_their_product():
    lines = [line.split() for line in str(cars(alpha=0).explain(QUERY)).splitlines()]
    assert ["Type", "is", "SUV", "3/5", "1/5", "+1.099"] in lines
    assert ["product", "0.072", "0.024", "+1.099"] in lines


def test_each_kind_of_column_agrees_with_scikit_learn():
    X, y = load_wine(return_X_y=True)
    rng = np.random.default_rng(0)
    weights, codes = rng.random(len(y)) + 0.1, (np.median(X, axis=0) < X) * 1 + (X.mean(axis=0) < X) * 2
    codes = np.column_stack([np.unique(column, return_inverse=True)[1] for column in codes.T])
    counts = sparse.csr_array(rng.poisson(X / X.mean(axis=0)))
    kinds = {f"x{index}": "categorical" for index in range(13)}
    for ours, theirs, data in (
        (NB(), GaussianNB(var_smoothing=0), X),
        (NB(0.5, kinds=kinds), CategoricalNB(alpha=0.5), codes),
        (NB(0.5), MultinomialNB(alpha=0.5), counts),
        (NB(word_counts=True), MultinomialNB(), counts.toarray()),
    ):
        expected = theirs.fit(data, y, weights).predict_log_proba(data)
        assert ours.fit(data, y, weights).predict_log_proba(data) == pytest.approx(expected, abs=1e-9)


def test_a_blank_or_new_value_says_nothing():
    model, without = cars(), cars(ignore=["Type"]).predict_proba(QUERY)
    assert model.predict_proba(QUERY | {"Type": None}) == pytest.approx(without)
    with pytest.warns(gw.DataWarning, match="Van"):
        assert model.predict_proba(QUERY | {"Type": "Van"}) == pytest.approx(without)


def test_without_smoothing_a_zero_rules_a_class_out_unless_all_have_one():
    model = NB(0).fit([["red", "big"], ["blue", "wee"], ["blue", "wee"]], ["a", "b", "b"]).model_
    assert model.predict_proba([["red", "big"]]).tolist() == [[1, 0]]
    assert model.predict_proba([["red", "wee"]])[0] == pytest.approx([0.5, 0.5])
    assert model.explain(["red", "big"]).to_dict()["evidence"] == {"x0": "inf", "x1": "inf"}


def test_priors_class_weights_and_costs():
    assert cars(priors={"Yes": 0.9}).priors == pytest.approx([0.1, 0.9])
    assert cars(priors=[0.2, 0.8]).predict_proba(QUERY)[0] == pytest.approx([1 / 3, 2 / 3])
    assert cars(class_weight={"Yes": 3}).priors == pytest.approx([0.25, 0.75])
    assert cars(costs={"Yes": 5}).predict(QUERY).tolist() == ["Yes"]
    assert NB(priors="uniform").fit([[1], [2], [3]], [0, 0, 1]).model_.priors.tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": -1},
        {"priors": [0.9, 0.9]},
        {"priors": "even"},
        {"priors": {"Maybe": 1}},
        {"word_counts": ["Type"]},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(OptionError):
        cars(**options)


@pytest.mark.parametrize(
    "pair", [(1e-300, 5e-300), (-1e308, 1e308), (1.0, np.nextafter(1, 2)), (1e15, 1e15 + 2)]
)
def test_extreme_numbers_separate(pair):
    X, y = np.repeat(pair, 5)[:, None], [0] * 5 + [1] * 5
    assert NB().fit(X, y).predict(X).tolist() == y
    assert NB().partial_fit(X[:3], y[:3]).partial_fit(X[3:], y[3:]).predict(X).tolist() == y


def test_constant_blank_and_infinite_cells_do_no_harm():
    X = np.array(
        [[0.1, np.nan, 1], [0.1, np.nan, 2], [0.1, np.nan, 8], [0.1, np.nan, 11], [0.1, np.nan, np.inf]]
    )
    fitted = NB().fit(X, [0, 0, 1, 1, 1])
    assert fitted.model_.used_columns == [2]
    assert fitted.predict(X).tolist() == [0, 0, 1, 1, 1]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.lists(st.integers(1, 39), max_size=4, unique=True), st.booleans())
def test_batches_equal_one_fit(seed, cuts, by_class):
    frame, y = mixed(40, seed)
    order = np.argsort(y, kind="stable")[::-1] if by_class else np.arange(40)
    weights = np.random.default_rng(seed).random(40) + 0.5
    whole, stepwise = NB(class_weight="balanced").fit(frame, y, weights), NB(class_weight="balanced")
    for rows in np.split(order, sorted(cuts)):
        stepwise.partial_fit(frame.iloc[rows], y[rows], sample_weight=weights[rows])
    assert stepwise.classes_.tolist() == whole.classes_.tolist()
    assert stepwise.model_.training.n_rows == 40
    assert stepwise.predict_proba(frame) == pytest.approx(whole.predict_proba(frame), abs=1e-4)
    assert stepwise.model_.schema.columns[1:3] == whole.model_.schema.columns[1:3]


def test_batches_may_announce_classes_and_respell_categories():
    stepwise = NB(priors={"b": 0.5}).partial_fit([["Sunny"]], ["a"], classes=["a", "b"])
    assert stepwise.predict_proba([["Sunny"]]).tolist() == [[1, 0]]
    stepwise.partial_fit([["sunny "], ["Rain"]], ["b", "b"])
    assert stepwise.model_.schema.columns[0].categories == ("Rain", "Sunny")
    with pytest.raises(DataError, match="mix text and numbers"):
        stepwise.partial_fit([["Rain"]], [3])


def test_the_evidence_sums_to_the_log_odds():
    frame, y = mixed(200, 0)
    model = NB().fit(frame, y).model_
    reasons, chances = gw.reason_columns(model, frame), np.sort(model.predict_proba(frame), axis=1)
    total = reasons.select(pl.sum_horizontal("base", "^contribution_.*$")).to_series()
    assert total.to_numpy() == pytest.approx(np.log(chances[:, -1] / chances[:, -2]))


def test_the_file_keeps_the_model_and_refuses_damage(tmp_path):
    frame, y = mixed(60, 1)
    model, path = NB().fit(frame, y).model_, tmp_path / "model.json"
    model.save(path)
    assert (gw.load(path).predict_proba(frame) == model.predict_proba(frame)).all()
    assert str(gw.load(path)) == str(model)
    saved = path.read_text()
    for damage in (
        lambda body: body["columns"][1]["counts"].pop(),
        lambda body: body["columns"][0]["mean"].pop(),
        lambda body: body["columns"].reverse(),
        lambda body: body.update(alpha=-1),
        lambda body: body.update(priors=[1, 1, 1]),
    ):
        file = json.loads(saved)
        damage(file["model"])
        path.write_text(json.dumps(file))
        with pytest.raises(ModelFileError):
            gw.load(path)
