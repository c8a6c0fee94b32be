"""A fuzzy model is explained by the rules that fire."""

from typing import Any

import polars as pl

from glasswood.data.table import Table
from glasswood.explain.fuzzy import FuzzyExplanation, check_unlocked, fuzzy_explanation, fuzzy_reason_columns
from glasswood.models.fuzzy.model import FuzzyModel


def explain(model: FuzzyModel, table: Table, locked: Any = ()) -> FuzzyExplanation:
    check_unlocked(locked)
    return fuzzy_explanation(model, table)


def reason_columns(model: FuzzyModel, table: Table, locked: Any = ()) -> pl.DataFrame:
    check_unlocked(locked)
    return fuzzy_reason_columns(model, table)
