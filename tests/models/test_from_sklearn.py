"""An imported tree answers as scikit-learn does."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

import glasswood as gw
from glasswood.errors import OptionError


def training_rows(blanks):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 4)) * [1, 1e-3, 1e9, 1]
    X[:, 3] = rng.integers(0, 5, 400)
    signal = X[:, 0] + X[:, 3] + rng.normal(size=400)
    X[rng.random(X.shape) < blanks] = np.nan
    return X, signal


def rows_around_thresholds(fitted, model, X):
    """For every test, a row that reaches it, moved onto and beside both libraries' thresholds."""
    reaches = fitted.decision_path(X).tocsc()
    rows = []
    for node in np.flatnonzero(fitted.tree_.children_left >= 0):
        column, theirs = fitted.tree_.feature[node], fitted.tree_.threshold[node]
        cells = [np.nan]
        if np.isfinite(theirs):
            candidates = model.tree.threshold[model.tree.column == column]
            ours = candidates[np.argmin(abs(candidates - theirs))]
            cells += [np.nextafter(t, to) for t in (theirs, ours) for to in (-np.inf, t, np.inf)]
        for cell in cells:
            rows.append(X[reaches.indices[reaches.indptr[node]]].copy())
            rows[-1][column] = cell
    return np.array(rows)


@pytest.mark.parametrize("blanks", [0, 0.2])
@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeClassifier(),
        DecisionTreeClassifier(max_leaf_nodes=20, class_weight="balanced"),
        ExtraTreeClassifier(),
        DecisionTreeRegressor(),
        DecisionTreeRegressor(criterion="poisson", max_depth=5),
    ],
    ids=repr,
)
def test_same_predictions_on_and_beside_every_threshold(estimator, blanks):
    X, signal = training_rows(blanks)
    classifies = isinstance(estimator, DecisionTreeClassifier)
    y = np.array(["low", "mid", "high"])[np.digitize(signal, [1, 3])] if classifies else np.exp(signal)
    fitted = estimator.set_params(random_state=0).fit(X, y)
    model = gw.from_sklearn(fitted, list("abcd"))
    rows = np.vstack((X, rows_around_thresholds(fitted, model, X)))
    assert model.predict(rows).tolist() == fitted.predict(rows).tolist()
    assert model.n_leaves == fitted.get_n_leaves()
    assert model.importances == pytest.approx(fitted.feature_importances_)
    assert any(column.has_blanks for column in model.schema.columns) == bool(blanks)
    if classifies:
        assert model.predict_proba(rows) == pytest.approx(fitted.predict_proba(rows), abs=1e-8)


def test_a_tie_that_rounding_breaks_goes_the_same_way():
    fitted = DecisionTreeClassifier().fit(np.zeros((3, 1)), [0, 1, 1], sample_weight=[0.3, 0.1, 0.2])
    assert gw.from_sklearn(fitted).predict(np.zeros((1, 1))).tolist() == fitted.predict([[0]]).tolist() == [1]


def test_names_come_from_the_frame_and_counts_are_whole():
    frame = pd.DataFrame({"age": [1, 2, 3, 4, 5, 6, 7], "pay": 0})
    model = gw.from_sklearn(DecisionTreeClassifier().fit(frame, frame["age"] > 3))
    assert model.predict(frame[["pay", "age"]]).tolist() == [False] * 3 + [True] * 4
    assert model.tree.stats.tolist() == [[3, 4], [3, 0], [0, 4]]


def test_refusals_name_the_cause():
    frame = pd.DataFrame({"a": [0, 1], "b": [1, 0]})
    fitted = DecisionTreeClassifier().fit(frame, [0, 1])
    for arguments, cause in [
        ((DecisionTreeRegressor().fit(frame, frame),), "2 outputs"),
        ((DecisionTreeClassifier(),), "not been fitted"),
        ((RandomForestClassifier(),), "RandomForestClassifier"),
        ((fitted, ["a"]), "2 columns"),
        ((fitted, ["a", "a"]), "different names"),
        ((fitted, ["b", "a"]), "another order"),
    ]:
        with pytest.raises(OptionError, match=cause):
            gw.from_sklearn(*arguments)
