"""What every format's reader returns."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from glasswood.data import limits
from glasswood.data.formats.sparse import SparseColumns
from glasswood.data.labels.choice import LabelColumns
from glasswood.data.origin import Origin


@dataclass(frozen=True)
class Sheet:
    frame: pl.DataFrame
    line_of: Callable[[int], int]
    """Where a row of the frame starts in the file, counting from 1."""
    unit: str = "line"
    separator: str | None = None
    sparse: SparseColumns | None = None
    """Columns that `frame` leaves out."""
    labels: LabelColumns | None = None
    """The columns that the file declares to be labels."""
    is_arff: bool = False
    is_loose: bool = False
    """A row may leave columns out, so another stretch of the file may have others."""
    place_of: Callable[[int], str] | None = None
    """A row's file and line, where the rows are from several files."""


def check_size(n_rows: int, n_columns: int, origin: Origin) -> None:
    if n_columns > limits.MOST_COLUMNS:
        raise origin.error(f"It has {n_columns:,} columns, and at most {limits.MOST_COLUMNS:,} can be read.")
    if n_rows * n_columns > limits.MOST_CELLS:
        raise origin.error(
            f"It has {n_rows:,} rows of {n_columns:,} columns, "
            f"and at most {limits.MOST_CELLS:,} cells can be read."
        )


def first_line(error: BaseException) -> str:
    """The part of a library's complaint that is of use to a reader."""
    return str(error).strip().partition("\n")[0][:200]
