"""Credits each test on a row's path with the change that it makes to the answer (Saabas's method)."""

import numpy as np

from glasswood.data.table import Table
from glasswood.jit import kernel
from glasswood.models.ensembles.forest import Forest


def path_contributions(forest: Forest, table: Table, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For one output of each row: the base, and `used_columns` by rows, which together sum to its value.

    To explain several outputs of a row, repeat the row.
    """
    n_nodes, leaves = len(forest.column), forest.leaves
    inner, is_leaf = np.flatnonzero(forest.column >= 0), forest.column < 0
    parent = np.full(n_nodes, -1, np.int32)
    parent[forest.first_child[inner]] = parent[forest.first_child[inner] + 1] = inner
    place = np.searchsorted(forest.used_columns, forest.column).astype(np.int32)
    node_of_item = np.repeat(np.flatnonzero(is_leaf), leaves.n_outputs)
    shares = forest.tree_weight / forest.tree_weight.sum()
    base, by_column = np.empty(table.n_rows), np.zeros((table.n_rows, len(forest.used_columns)))
    weight = np.zeros(n_nodes)
    weight[is_leaf] = leaves.weight
    for output in np.unique(outputs).tolist():
        listed = leaves.output == output
        value = np.bincount(node_of_item[listed], leaves.value[listed], n_nodes).astype(float, copy=False)
        _average_upward(forest.first_child, weight, value)
        own = np.flatnonzero(outputs == output)
        base[own], part = shares @ value[forest.roots], table.take(own)
        for start in range(0, len(own), forest.rows_a_block):
            block = own[start : start + forest.rows_a_block]
            rows, nodes = np.tile(np.arange(len(block)), forest.n_trees), np.repeat(forest.roots, len(block))
            ends = forest.ends(part, slice(start, start + len(block)), rows, nodes).reshape(
                forest.n_trees, -1
            )
            _credit_paths(ends, block, shares, parent, place, value, by_column)
    return base, by_column.T


@kernel
def _average_upward(first_child: np.ndarray, weight: np.ndarray, value: np.ndarray) -> None:
    for node in range(len(value) - 1, -1, -1):
        first = first_child[node]
        if first:
            weight[node] = weight[first] + weight[first + 1]
            value[node] = value[first] + weight[first + 1] / weight[node] * (value[first + 1] - value[first])


@kernel
def _credit_paths(
    ends: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
    parent: np.ndarray,
    place: np.ndarray,
    value: np.ndarray,
    by_column: np.ndarray,
) -> None:
    for tree in range(len(ends)):
        for item in range(len(rows)):
            node = ends[tree, item]
            while parent[node] >= 0:
                above = parent[node]
                by_column[rows[item], place[above]] += shares[tree] * (value[node] - value[above])
                node = above
