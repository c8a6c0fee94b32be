import numpy as np

import glasswood as gw


def test_fidelity_is_what_fresh_rows_show():
    rng = np.random.default_rng(0)
    X, fresh = rng.normal(size=(2, 3000, 4))
    model = gw.CARTClassifier(prune=False).fit(X, X.sum(axis=1) + rng.normal(size=3000) > 0).model_
    # On its own rows an unpruned tree answers with the noise too, so other rows are summarised.
    summary = gw.summarise(model, rng.normal(size=(3000, 4)), max_leaves=6)
    agreement = np.mean(summary.tree.predict(fresh) == model.predict(fresh))
    assert summary.tree.n_leaves <= 6
    # The folds' trees have fewer rows, so the stated figure errs on the low side.
    assert agreement - 0.06 < summary.fidelity < agreement + 0.02


def test_a_summary_credits_only_columns_that_the_model_uses():
    x = np.linspace(0, 1, 200)
    model = gw.CARTRegressor(max_depth=2, prune=False).fit(np.c_[0 * x, x], x).model_
    summary = gw.summarise(model, np.c_[x, x])
    assert summary.tree.used_columns == [1]
    assert summary.fidelity > 0.95
