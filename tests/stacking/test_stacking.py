import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

import glasswood as gw
from glasswood.learn.ensembles.stacking import best_weights


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_the_weights_match_a_general_optimiser(seed, n_members):
    rng = np.random.default_rng(seed)
    errors = rng.normal(size=(n_members, n_members)) @ rng.normal(size=(n_members, 30)) + rng.normal(size=30)

    def loss(weights):
        return np.sum((weights @ errors) ** 2)

    on_simplex = {"bounds": [(0, 1)] * n_members, "constraints": {"type": "eq", "fun": lambda w: w.sum() - 1}}
    weights = best_weights(errors)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert loss(weights) <= 1.01 * minimize(loss, np.full(n_members, 1 / n_members), **on_simplex).fun


def test_a_member_that_only_memorises_gets_little_weight():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    y = X @ [1, 2, 0] + rng.normal(size=300)
    model = gw.StackingRegressor([gw.CARTRegressor(prune=False), ("line", "linear")]).fit(X, y).model_
    assert [one.weight < 0.15 for one in model.candidates] == [True, False]


def test_estimated_contributions_of_a_linear_stack_are_the_exact_ones():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    model = gw.StackingRegressor(["linear"]).fit(X, X @ [1, -2, 0.5]).model_
    expected = (X[:5] - model.background.mean(axis=0)) * [1, -2, 0.5]
    reasons = gw.reason_columns(model, X[:5])
    assert reasons.select(pl.col("^contribution_.*$")).to_numpy() == pytest.approx(expected, abs=1e-6)
    assert model.explain(X[3]).contributions["x1"] == pytest.approx(expected[3, 1], abs=1e-6)


def test_a_foreign_member_is_refused_with_the_alternative():
    with pytest.raises(gw.GlasswoodError, match="scikit-learn's stacking"):
        gw.StackingRegressor([Ridge()]).fit([[0], [1]], [0, 1])


@parametrize_with_checks(
    [gw.StackingClassifier(["cart", "id3"]), gw.StackingRegressor(["cart", "linear"])],
)
def test_scikit_learns_rules(estimator, check):
    check(estimator)
