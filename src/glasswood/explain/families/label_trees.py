"""A multi-label tree is explained by its rule, and a forest by contributions to each label."""

from typing import Any

import polars as pl

from glasswood.data.table import Table
from glasswood.explain import label_forest, label_tree
from glasswood.models.model import Model


def explain(model: Model, table: Table, locked: Any = ()) -> Any:
    return _module(model).explain(model, table, locked)


def reason_columns(model: Model, table: Table, locked: Any = ()) -> pl.DataFrame:
    return _module(model).reason_columns(model, table, locked)


def _module(model: Model) -> Any:
    return label_tree if model.has_rules else label_forest
