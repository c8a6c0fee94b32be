import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab
from sklearn.metrics import mutual_info_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import glasswood as gw


def by_peers(by, column, target):
    if by == "gain":
        return mutual_info_score(column, target) / np.log(2)
    return chi2_contingency(crosstab(column, target).count, correction=False).statistic


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from(["gain", "chi2"]), st.booleans(), st.booleans())
def test_scores_equal_scikit_learns_and_scipys(seed, by, is_sparse, has_labels):
    rng = np.random.default_rng(seed)
    X = (rng.random((60, 6)) < [0, 0.1, 0.3, 0.45, 0.8, 1]) * rng.choice([-1.0, 1.0], (60, 6))
    Y = (rng.random((60, 4)) < [0.1, 0.5, 0.9, 1]) * 1 if has_labels else rng.integers(0, 3, 60)
    expected = [sum(by_peers(by, column, one) for one in Y.reshape(60, -1).T) for column in X.T]
    selector = gw.FeatureSelector(2, by).fit(sparse.csr_array(X) if is_sparse else X, Y)
    assert selector.scores_ == pytest.approx(expected, abs=1e-9)


def test_a_weight_counts_as_copies():
    rng = np.random.default_rng(0)
    X, y, weights = rng.integers(0, 4, (50, 3)), rng.integers(0, 2, 50), rng.integers(1, 4, 50)
    copied = gw.FeatureSelector(1, "chi2").fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert gw.FeatureSelector(1, "chi2").fit(X, y, weights).scores_ == pytest.approx(copied.scores_)


@pytest.mark.parametrize("by", ["gain", "chi2"])
def test_many_values_do_not_make_a_column_telling(by):
    rng = np.random.default_rng(0)
    signal = rng.random(900)
    columns = {"name": [f"n{row}" for row in range(900)], "street": rng.integers(0, 300, 900).astype(str)}
    frame = pd.DataFrame(columns | {"signal": signal, "twin": signal})
    selector = gw.FeatureSelector(1, by, kinds={"street": "categorical"})
    assert list(selector.fit_transform(frame, rng.random(900) < 0.2 + 0.6 * signal)) == ["signal"]


def test_selection_inside_the_folds_finds_nothing_in_noise(tmp_path):
    """Selecting on all rows first would score about 75% here."""
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.integers(0, 2, (80, 1500))).with_columns(y=np.arange(80) % 2 == 0)
    model = gw.train(frame, "y", model="cart", select=5, prune=False)
    assert len(model.schema.columns) == 5
    assert not model.training.evaluation.scores[0].beats_baseline
    model.save(tmp_path / "model.json")
    assert (gw.load(tmp_path / "model.json").predict(frame) == model.predict(frame)).all()


@parametrize_with_checks([gw.FeatureSelector(2)])
def test_scikit_learns_rules(estimator, check):
    check(estimator)
