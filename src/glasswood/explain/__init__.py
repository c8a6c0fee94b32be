"""Why a model decided as it did, and what would make it decide otherwise."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.table import Table
from glasswood.errors import DataError, OptionError
from glasswood.explain import additive
from glasswood.explain.columns import columns_by_rule
from glasswood.explain.ends import Explainable
from glasswood.explain.explanation import Explanation, explain_by_rule
from glasswood.models.families import family_part
from glasswood.models.model import Model

__all__ = ["Explanation", "explain", "reason_columns"]


def explain(model: Model, row: Any, locked: str | Iterable[str] = ()) -> Any:
    """Explain a row given as a dict, a sequence or a one-row table. No change touches a `locked` column.

    A tree or rule list gives an `Explanation`. Every model's result prints as text and has `to_dict`.
    """
    general: Any = explain_by_rule if isinstance(_checked(model), Explainable) else additive.explain
    return (family_part(__name__, model, "explain") or general)(model, _one_row(model, row), locked)


def reason_columns(model: Model, table: Any, locked: str | Iterable[str] = ()) -> pl.DataFrame:
    """A row of reasons for each row of a frame, array or `Table`. docs/reasons.md describes the columns."""
    general: Any = columns_by_rule if isinstance(_checked(model), Explainable) else additive.reason_columns
    return (family_part(__name__, model, "reason_columns") or general)(model, model.encode(table), locked)


def _checked(model: Any) -> Model:
    if not isinstance(model, Model):
        raise OptionError(f"Reasons need a model, not {type(model).__name__}. Give an estimator's model_.")
    return model


def _one_row(model: Model, row: Any) -> Table:
    is_flat = isinstance(row, list | tuple) and not any(
        isinstance(cell, Mapping) or np.ndim(cell) for cell in row
    )
    if isinstance(row, np.ndarray) and row.ndim == 1:
        row = row[None]
    table = model.encode([list(row)] if is_flat else row)
    if table.n_rows != 1:
        raise DataError(
            f"explain takes one row, not {table.n_rows:,}. Choose one, or call reason_columns for all."
        )
    return table
