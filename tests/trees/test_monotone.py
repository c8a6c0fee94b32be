"""The pooling of leaves, against a sweep over every kind of row."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import glasswood as gw

VALUES = {
    "a": [-np.inf, 0.0, 1.0, 2.0, 3.0, np.inf, None],
    "b": [0.0, 1.0, 2.0, 3.0, None],
    "flag": [False, True, None],
    "kind": ["p", "q", "r", "s", None],
}
GRID = pd.DataFrame(product(*VALUES.values()), columns=list(VALUES))


@pytest.mark.parametrize("seed", range(20))
def test_a_full_tree_on_noise_obeys_every_constraint(seed):
    rng = np.random.default_rng(seed)
    ways = {name: int(rng.choice([1, -1])) for name in ("a", "b", "flag")}
    X, y = GRID.sample(400, replace=True, random_state=seed), rng.normal(size=400)
    model = gw.TreeRegressor(prune=False, min_leaf=1, monotonic=ways).fit(X, y).model_
    answers = model.predict(GRID).reshape([len(values) for values in VALUES.values()])
    for axis, way in enumerate(ways.values()):
        assert (way * np.diff(np.delete(answers, -1, axis), axis=axis) >= 0).all()
    assert len(np.unique(answers)) > 10
