"""Passes over a matrix of features. NumPy would first copy its indices at twice their size."""

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.labels.given import entry_rows
from glasswood.jit import kernel
from glasswood.models.tagging.rows import Rows, entries, matrix_of, rows_of


def column_counts(features: csr_array) -> np.ndarray:
    """How many rows hold each feature."""
    counts = np.zeros(features.shape[1], np.int32)
    count_into(counts, features.indices.astype(np.int32, copy=False))
    return counts


def associations(features: csr_array, tags: csr_array) -> csr_array:
    """Features by tags: by how many standard deviations they occur together more often than by chance."""
    holders = matrix_of(features.indptr, features.indices, np.ones(features.nnz, np.int32), features.shape[1])
    together = (holders.T @ tags).tocsr()
    expected = (
        column_counts(features)[entry_rows(together)] * (tags.sum(axis=0) / tags.shape[0])[together.indices]
    )
    excess = (together.data - expected) / np.sqrt(expected + 1)
    return matrix_of(together.indptr, together.indices, excess, tags.shape[1])


def last_holders(features: csr_array) -> np.ndarray:
    """The last row that holds each feature."""
    holders = np.zeros(features.shape[1], np.int32)
    _mark_holders(rows_of(features), holders)
    return holders


@kernel
def count_into(counts: np.ndarray, numbers: np.ndarray) -> None:
    """Numbers of -1 are skipped."""
    for number in numbers:
        if number >= 0:
            counts[number] += 1


@kernel
def _mark_holders(rows: Rows, holders: np.ndarray) -> None:
    for row in range(len(rows.indptr) - 1):
        for entry in entries(rows, row):
            holders[rows.indices[entry]] = row
