"""The training loss of a tree with soft thresholds, and its gradient, in one pass over the rows."""

import math
from typing import NamedTuple

import numpy as np

from glasswood.data.table import Table
from glasswood.jit import inlined, kernel
from glasswood.learn.trees.row_keys import RowKeys, key_at, keys_by_row
from glasswood.models.traverse import Tests, branch_of
from glasswood.models.tree import Tree

SHARPNESS = 4
"""A class's probability goes with this power of its degree.

Wide terms blend many leaves, which flattens the degrees. With a power of 1 the loss would narrow the terms
just to make the answers confident, and lose the accuracy that the blend brings.
"""


class Parts(NamedTuple):
    """What is tuned, with an item or a row for each node. The gradient has the same form."""

    foot: np.ndarray
    top: np.ndarray
    """The second branch's degree rises from 0 at `foot` to 1 at `top`. Both are NaN at a crisp test."""
    value: np.ndarray


class _Visits(NamedTuple):
    """The leaves that one row reaches, and the nodes that divide it on the way. Parents come first."""

    node: np.ndarray
    first_below: np.ndarray
    share: np.ndarray
    degree: np.ndarray
    worth: np.ndarray
    """How fast the row's loss rises with its share here."""


class Loss:
    """The log loss of classes, or the squared error of `y`, summed over a table's rows."""

    def __init__(self, tree: Tree, table: Table, y: np.ndarray) -> None:
        column = np.where(tree.n_children, np.searchsorted(tree.used_columns, tree.column), -1)
        self._given = (
            Tests.of(tree), tree.first_child, column, keys_by_row(table, tree.used_columns), y.astype(float),
            table.row_weights.copy(), table.schema.target.is_classification,
            _Visits(*np.empty((2, tree.n_nodes), np.int64), *np.empty((3, tree.n_nodes))),
            np.empty(tree.value.shape[1]),
        )  # fmt: skip

    def __call__(self, parts: Parts) -> tuple[float, Parts]:
        gradient = Parts(*(np.zeros(part.shape) for part in parts))
        return _sum_rows(*self._given, parts, 1 / (parts.top - parts.foot), gradient), gradient


@inlined
def _row_loss(answer: np.ndarray, y: float, is_classification: bool) -> float:
    """One row's loss. Its derivatives take the place of `answer`."""
    if not is_classification:
        miss = answer[0] - y
        answer[0] = 2 * miss
        return miss * miss
    total, own = 0.0, answer[int(y)]
    for slot in range(len(answer)):
        lower_power = answer[slot] ** (SHARPNESS - 1)
        total += lower_power * answer[slot]
        answer[slot] = lower_power
    factor = SHARPNESS / total
    for slot in range(len(answer)):
        answer[slot] *= factor
    answer[int(y)] -= SHARPNESS / own
    return math.log(total / own**SHARPNESS)


@kernel
def _sum_rows(
    tests: Tests,
    first_child: np.ndarray,
    column: np.ndarray,
    keys: RowKeys,
    y: np.ndarray,
    weights: np.ndarray,
    is_classification: bool,
    visits: _Visits,
    answer: np.ndarray,
    parts: Parts,
    steepness: np.ndarray,
    gradient: Parts,
) -> float:
    """A row visits only the branches where its degree is above 0, which in a large tree are few."""
    nodes, first_below, share, degrees, worth = visits
    total = 0.0
    for row in range(len(y)):
        for slot in range(len(answer)):
            answer[slot] = 0.0
        nodes[0], share[0] = 0, 1.0
        visit, n_visits = 0, 1
        while visit < n_visits:
            node, reach = np.uint64(nodes[visit]), share[visit]
            while column[node] >= 0:
                key = key_at(keys, row, column[node])
                degree = (key - parts.foot[node]) * steepness[node]
                if 0 < degree < 1:
                    degrees[visit], first_below[visit] = degree, n_visits
                    nodes[n_visits], nodes[n_visits + 1] = first_child[node], first_child[node] + 1
                    share[n_visits], share[n_visits + 1] = reach * (1 - degree), reach * degree
                    n_visits += 2
                    break
                branch = int(degree >= 1) if degree == degree else branch_of(tests, node, key)
                node = np.uint64(first_child[node] + branch)
            nodes[visit] = node
            if column[node] < 0:
                for slot in range(len(answer)):
                    answer[slot] += reach * parts.value[node, slot]
            visit += 1
        total += weights[row] * _row_loss(answer, y[row], is_classification)
        for visit in range(n_visits - 1, -1, -1):
            node, reach = np.uint64(nodes[visit]), weights[row] * share[visit]
            if column[node] < 0:
                own = 0.0
                for slot in range(len(answer)):
                    own += answer[slot] * parts.value[node, slot]
                    gradient.value[node, slot] += reach * answer[slot]
                worth[visit] = own
            else:
                below, degree = first_below[visit], degrees[visit]
                difference = worth[below + 1] - worth[below]
                worth[visit] = worth[below] + degree * difference
                pull = reach * difference * steepness[node]
                gradient.foot[node] -= pull * (1 - degree)
                gradient.top[node] -= pull * degree
    return total
