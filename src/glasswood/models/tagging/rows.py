"""Sparse matrices as kernels read them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from glasswood.jit import Int, inlined


class Rows(NamedTuple):
    """The arrays of a sparse matrix. Unsigned indices spare the check for a negative."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray


def rows_of(matrix: csr_array) -> Rows:
    indptr, indices = (part.astype(np.int32, copy=False) for part in (matrix.indptr, matrix.indices))
    return Rows(indptr.view(np.uint32), indices.view(np.uint32), matrix.data.astype(np.float32, copy=False))


def matrix_of(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, width: int) -> csr_array:
    parts = data, indices.astype(np.int32, copy=False), indptr.astype(np.int32, copy=False)
    return csr_array(parts, shape=(len(indptr) - 1, width))


def found_rows(indptr: np.ndarray, numbers: np.ndarray, data: np.ndarray, width: int) -> csr_array:
    """The matrix of the entries whose number is not -1."""
    kept = np.flatnonzero(numbers >= 0)
    return matrix_of(np.searchsorted(kept, indptr), numbers[kept], data[kept], width)


def enlarged(matrix: csr_array, shape: Sequence[int]) -> csr_array:
    """The same entries, with empty rows and columns after them."""
    indptr = np.pad(matrix.indptr, (0, shape[0] - matrix.shape[0]), "edge")
    return matrix_of(indptr, matrix.indices, matrix.data, shape[1])


@inlined
def entries(rows: Rows, row: Int) -> Any:
    return range(np.uint64(rows.indptr[row]), np.uint64(rows.indptr[row + 1]))


@inlined
def value_at(rows: Rows, row: Int, column: Int) -> float:
    """A binary search without branches, in a row whose indices are sorted."""
    low = np.int64(rows.indptr[row])
    size = rows.indptr[row + 1] - low
    if not size:
        return 0.0
    while size > 1:
        half = size >> 1
        low += half * (rows.indices[np.uint64(low + half)] <= column)
        size -= half
    return rows.data[low] if rows.indices[low] == column else 0.0
