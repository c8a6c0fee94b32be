"""The shapes that a table, a target or weights can have in Python."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from glasswood.data.adapters import cells_of, is_instance
from glasswood.data.cells import SHORT_COLUMN, Cells
from glasswood.data.interpret import texts_ahead
from glasswood.data.origin import quoted_list
from glasswood.errors import DataError


@dataclass(slots=True)
class Inputs:
    """A table whose columns are converted only when they are asked for."""

    n_rows: int
    n_columns: int
    column_at: Callable[[int], Any]
    names: Sequence[str] | None = None
    matrix: Any = None
    """The table itself, if it is a dense or sparse matrix of numbers."""

    frame: Any = None
    """The table itself, if it is a Polars frame."""

    def cells(self, wanted: Mapping[int, str]) -> Iterator[Cells]:
        """The columns at these positions, each with the name that messages give it."""
        is_long = self.frame is not None and self.n_rows >= SHORT_COLUMN
        ahead = texts_ahead(self.frame, wanted) if is_long else {}
        return (ahead.get(index) or cells_of(self.column_at(index), name) for index, name in wanted.items())


@lru_cache(maxsize=8)
def default_names(n_columns: int) -> tuple[str, ...]:
    return tuple(f"x{index}" for index in range(n_columns))


def inputs_of(X: Any, *, series_is_row: bool = False) -> Inputs:
    if isinstance(X, Inputs):
        return X
    if isinstance(X, np.ndarray):
        return _from_array(X)
    if is_instance(X, "polars", "LazyFrame"):
        X = X.collect()
    if is_instance(X, "polars", "DataFrame"):
        return Inputs(X.height, X.width, X.to_series, X.columns, frame=X)
    if is_instance(X, "pandas", "DataFrame"):
        labels = X.columns.tolist()
        # Making a Series of each column would take longer than encoding a small one.
        column_at = getattr(X, "_get_column_array", lambda index: X.iloc[:, index])
        return Inputs(len(X), len(labels), column_at, _names(labels))
    if is_instance(X, "scipy.sparse", "sparray") or is_instance(X, "scipy.sparse", "spmatrix"):
        return _from_sparse(X)
    if series_is_row and is_instance(X, "pandas", "Series"):
        row = X.tolist()
        return Inputs(1, len(row), lambda index: [row[index]], _names(X.index.tolist()))
    if isinstance(X, Mapping):
        return _from_mapping(X)
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        keys = list(dict.fromkeys(key for row in X for key in row))
        return Inputs(len(X), len(keys), lambda index: [row.get(keys[index]) for row in X], _names(keys))
    if is_instance(X, "pyarrow", "Table"):
        import polars as pl

        return inputs_of(pl.from_arrow(X))
    return _from_array(_array_of_rows(X))


def _names(labels: list[Any]) -> list[str] | None:
    """As in scikit-learn, a frame whose columns are merely numbered has no names."""
    names = list(map(str, labels))
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise DataError(f"More than one column is named {quoted_list(repeated)}. Rename them.")
    return None if labels == list(range(len(labels))) else names


def _from_mapping(mapping: Mapping[Any, Any]) -> Inputs:
    """One row, or else a list of cells for each column."""
    values, names = list(mapping.values()), _names(list(mapping))
    if not values or not all(isinstance(value, list | np.ndarray) for value in values):
        return Inputs(1, len(values), lambda index: [values[index]], names)
    if len(set(map(len, values))) > 1:
        raise DataError("The columns differ in length. Give each one a cell for every row.")
    return Inputs(len(values[0]), len(values), values.__getitem__, names)


def _array_of_rows(rows: Any) -> np.ndarray:
    if not isinstance(rows, list | tuple):
        return np.asarray(rows)
    if len({len(row) for row in rows if isinstance(row, list | tuple | np.ndarray)}) > 1:
        raise DataError("The rows differ in length. Give each one a cell for every column.")
    # Objects keep each column's own type. NumPy would turn a row of numbers and words into words.
    return np.array(rows, object)


def _check_shape(shape: tuple[int, ...], kind: str) -> None:
    if len(shape) != 2:
        raise DataError(
            f"Expected a 2D array or a frame of rows and columns, got a {len(shape)}D array instead. Reshape "
            "your data with X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if it is one row."
        )
    if kind == "c":
        raise DataError("Complex data not supported: X must hold real numbers.")


def _from_array(array: np.ndarray) -> Inputs:
    if fields := array.dtype.names:
        return Inputs(array.size, len(fields), lambda index: array[fields[index]].ravel(), fields)
    _check_shape(array.shape, array.dtype.kind)
    if type(array) is not np.ndarray:
        array = _unmasked(array)
    matrix = array if array.dtype.kind in "fiu" else None
    return Inputs(array.shape[0], array.shape[1], array.T.__getitem__, None, matrix)


def _unmasked(array: np.ndarray) -> np.ndarray:
    mask = getattr(array, "mask", None)
    return np.asarray(array) if mask is None else np.where(mask, np.array(None), np.asarray(array))


def _from_sparse(X: Any) -> Inputs:
    from scipy.sparse import csr_array

    _check_shape(X.shape, X.dtype.kind)
    matrix = csr_array(X, dtype=np.float64)
    if not matrix.has_canonical_format or not matrix.data.all():
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return Inputs(X.shape[0], X.shape[1], lambda index: matrix[:, [index]].toarray().ravel(), None, matrix)


def vector_of(values: Any, role: str, n_rows: int) -> tuple[Cells, str]:
    """The cells of a target or of weights, and their name if they have one, else `role`."""
    name = None
    is_frame = is_instance(values, "polars", "DataFrame") or is_instance(values, "pandas", "DataFrame")
    if is_frame and values.shape[1] == 1:
        values = values[values.columns[0]]
    if is_instance(values, "polars", "Series") or is_instance(values, "pandas", "Series"):
        name = values.name
    else:
        is_sequence = isinstance(values, list | tuple | range)
        values = np.array(values, object) if is_sequence else _unmasked(np.asanyarray(values))
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1:
            raise DataError(f"{role} should be a 1d array, got an array of shape {values.shape} instead.")
    if len(values) != n_rows:
        raise DataError(
            f"Found inconsistent numbers of samples: X has {n_rows:,} rows and {role} has {len(values):,}."
        )
    name = name if name and isinstance(name, str) else role
    return cells_of(values, name), name
