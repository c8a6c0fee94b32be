"""Each learner's trees on real tables with 15 % of the cells blanked."""

import warnings

import numpy as np
import polars as pl
import pytest
from engines import ENGINES, EXHAUSTIVE, assert_agrees
from support import SHARED, shared_table

import glasswood as gw
from glasswood.data.encode import training_table
from glasswood.learn.options import Options
from glasswood.learn.registry import learner_named

QUANTITIES = ("abalone", "auto-mpg", "california-housing")
ALL_TABLES = sorted(path.name.split(".")[0] for path in SHARED.glob("data/tables/*.csv*"))
TABLES = ALL_TABLES if EXHAUSTIVE else ["autos", "auto-mpg"]
RECIPES = {
    "id3": ("id3", Options()),
    "c45": ("c45", Options()),
    "cart": ("cart", Options()),
    "cart-unpruned": ("cart", Options(prune=False)),
    "tree": ("tree", Options()),
}
CASES = [
    (table, recipe)
    for table in TABLES
    for recipe, (learner, _) in RECIPES.items()
    if table not in QUANTITIES or learner_named(learner).regresses
]


def blanked(frame, seed):
    rng = np.random.default_rng(seed)
    return frame.select(
        pl.when(pl.Series(rng.random(len(frame)) >= 0.15)).then(name) for name in frame.columns
    )


@pytest.mark.parametrize("trained_on", ["whole", "blanked"] if EXHAUSTIVE else ["whole"])
@pytest.mark.parametrize(("name", "recipe"), CASES)
def test_exports_of_the_saved_model_agree_with_predict(name, recipe, trained_on, tmp_path):
    learner, options = RECIPES[recipe]
    with warnings.catch_warnings(action="ignore", category=gw.DataWarning):
        frame = gw.read_table(shared_table(name))
        X, y = frame[:, :-1], frame[:, -1]
        task = "regression" if name in QUANTITIES else "classification"
        table = training_table(X if trained_on == "whole" else blanked(X, 1), y, task=task)
    model = learner_named(learner).fit(table, options)
    model.save(tmp_path / "model.json")
    loaded = gw.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.values(table), model.values(table))
    rows = blanked(X, 0)
    for engine in ENGINES:
        assert_agrees(engine, loaded, rows)
