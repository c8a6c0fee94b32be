"""Lets a kernel look up any key of a dense or sparse table."""

from typing import Any

import numpy as np

from glasswood.data.table import Table
from glasswood.jit import Int, inlined

RowKeys = tuple[np.ndarray, np.ndarray, np.ndarray]


def keys_by_row(table: Table, used: list[int]) -> RowKeys:
    """Keys row by row with, for a sparse table, where each row starts and each key's column."""
    if isinstance(table.keys, list | np.ndarray):
        return table.block(used).reshape(-1), np.empty(0, np.int64), np.array([len(used)])
    matrix = table.keys[:, used].sorted_indices()
    return matrix.data, matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)


@inlined
def key_at(keys: RowKeys, row: Int, column: int) -> Any:
    values, starts, columns = keys
    if not len(starts):
        return values[np.uint64(row * columns[0] + column)]
    low, high = starts[row], starts[row + 1]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if columns[middle] < column else (low, middle)
    return values[low] if low < starts[row + 1] and columns[low] == column else 0.0
