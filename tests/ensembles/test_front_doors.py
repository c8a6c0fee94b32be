"""The estimators, the model file and the command line."""

import base64
import json

import numpy as np
import polars as pl
import pytest
from oracle import random_frame
from sklearn.utils.estimator_checks import parametrize_with_checks

import glasswood as gw
from glasswood.errors import ModelFileError

ESTIMATORS = [gw.ForestClassifier, gw.ForestRegressor, gw.AdaBoostClassifier]


def not_promised(estimator):
    reason = "a bootstrap sample draws the copies of a row one by one"
    names = [f"check_sample_weight_equivalence_on_{layout}_data" for layout in ("dense", "sparse")]
    return {} if isinstance(estimator, gw.AdaBoostClassifier) else dict.fromkeys(names, reason)


@parametrize_with_checks([estimator(10) for estimator in ESTIMATORS], expected_failed_checks=not_promised)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def fitted(estimator):
    rng = np.random.default_rng(1)
    frame = pl.DataFrame(random_frame(rng, 60))
    return estimator(3, max_depth=3).fit(frame, rng.integers(3, size=60)).model_, frame


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_saved_model_answers_the_same(estimator, tmp_path):
    model, frame = fitted(estimator)
    model.save(tmp_path / "model.json")
    loaded = gw.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.values(loaded.encode(frame)), model.values(model.encode(frame)))
    assert str(loaded) == str(model)
    assert loaded.explain(frame.row(0, named=True)) == model.explain(frame.row(0, named=True))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_changed_byte_is_refused_or_harmless(estimator, tmp_path):
    (model, frame), path, rng = fitted(estimator), tmp_path / "model.json", np.random.default_rng(0)
    model.save(path)
    content, n_refused = json.loads(path.read_text()), 0
    parts = content["model"]["trees"].values()
    arrays = [
        one for part in parts for one in ([part] if "data" in part else part.values()) if one and one["data"]
    ]
    for array in arrays * 8:
        sound = array["data"]
        changed = bytearray(base64.b64decode(sound))
        changed[rng.integers(len(changed))] = rng.choice([0, 1, 2, 255])
        array["data"] = base64.b64encode(changed).decode()
        path.write_text(json.dumps(content))
        array["data"] = sound
        try:
            loaded = gw.load(path)
        except ModelFileError:
            n_refused += 1
        else:
            assert np.isfinite(loaded.contributions(loaded.encode(frame)).by_column).all()
    assert n_refused > 20


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1.0]], [1]),
        ([[1.0, 0.0], [2.0, 1.0]], [1, 1]),
        ([[np.nan, 3.0]] * 4, [0, 1, 1, 1]),
        ([[-1e308, 1e-300], [1e308, np.inf]] * 20, [0, 1] * 20),
    ],
)
def test_degenerate_tables_give_valid_models(estimator, X, y, tmp_path):
    estimator(30).fit(np.array(X), y).model_.save(tmp_path / "model.json")
    model = gw.load(tmp_path / "model.json")
    assert round(model.predict(np.array(X))[-1]) == 1
    assert "for this row" in str(model.explain(np.array(X[:1])))


def test_class_weights_and_costs_move_the_decisions():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    y = np.where(X[:, 0] + rng.normal(size=400) > 1.5, "rare", "usual")
    for estimator, options in (
        (gw.ForestClassifier, {"class_weight": "balanced"}),
        (gw.ForestClassifier, {"costs": {"rare": 8}}),
        (gw.AdaBoostClassifier, {"costs": {"rare": 8}}),
    ):
        plain, steered = (estimator(20, max_depth=2, **given).fit(X, y).predict(X) for given in ({}, options))
        assert np.mean(steered == "rare") > 1.5 * np.mean(plain == "rare")
