"""scikit-learn's conventions, for every estimator."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import glasswood as gw

CLASSIFIERS = [gw.ID3Classifier, gw.C45Classifier, gw.CARTClassifier, gw.TreeClassifier]
REGRESSORS = [gw.CARTRegressor, gw.TreeRegressor]


@parametrize_with_checks([estimator() for estimator in CLASSIFIERS + REGRESSORS])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", CLASSIFIERS)
def test_grid_search_over_a_pipeline(estimator):
    pipeline = make_pipeline(StandardScaler(), estimator())
    name = f"{estimator.__name__.lower()}__max_depth"
    search = GridSearchCV(pipeline, {name: [1, 3]}).fit(*load_iris(return_X_y=True))
    assert search.best_params_ == {name: 3}
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("estimator", CLASSIFIERS + REGRESSORS)
def test_every_container_gives_the_same_predictions(estimator):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4)) * (rng.random((300, 4)) < 0.5)
    y = (X[:, 0] + X[:, 1] ** 2 + rng.normal(size=300) / 3 > 0.3).astype(int)
    expected = estimator().fit(X, y).predict(X)
    assert len(set(expected)) > 1
    for contain in (np.asfortranarray, pd.DataFrame, pl.DataFrame, sparse.csr_array, sparse.csc_matrix):
        assert estimator().fit(contain(X), y).predict(contain(X)) == pytest.approx(expected)


def test_probabilities_follow_sorted_classes_when_another_order_is_declared():
    X = np.arange(40.0)[:, None]
    y = pl.Series(["yes"] * 20 + ["no"] * 20, dtype=pl.Enum(["yes", "no"]))
    fitted = gw.CARTClassifier().fit(X, y)
    assert fitted.classes_.tolist() == ["no", "yes"]
    assert roc_auc_score(y.to_numpy(), fitted.predict_proba(X)[:, 1]) == 1


@pytest.mark.parametrize("estimator", [gw.CARTClassifier, gw.TreeClassifier])
def test_explicit_splits_decide_the_size(estimator):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 10)
    X, y = rng.normal(size=(40, 1))[groups], rng.integers(2, size=40)[groups]
    by_group = estimator(cv=list(GroupKFold(5).split(X, y, groups))).fit(X, y)
    assert by_group.model_.n_leaves < estimator(cv=5).fit(X, y).model_.n_leaves


def test_importances_cover_ignored_columns():
    frame = pl.DataFrame({"skip": [0, 0, 1, 1], "noise": [5, 5, 5, 5], "signal": [1, 2, 3, 4]})
    fitted = gw.ID3Classifier(ignore=["skip"]).fit(frame, [0, 0, 1, 1])
    assert fitted.feature_importances_.tolist() == [0, 0, 1]
