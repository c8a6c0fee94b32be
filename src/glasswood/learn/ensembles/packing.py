"""Keeps of each grown tree only what a `Forest` needs, and joins them into one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.jit import kernel
from glasswood.learn.trees.grower.assemble import breadth_first, thresholds_of
from glasswood.learn.trees.grower.presort import Presorted
from glasswood.learn.trees.grower.state import NODE, Output, Rows, joined, sort_in_place
from glasswood.models.ensembles.forest import Forest, Leaves

MAX_NODES = 2**31 - 1
_TEST = np.dtype(
    [(name, NODE[name]) for name in ("column", "blank", "n_routes", "low", "high", "gain")], align=True
)


class Answers(NamedTuple):
    """What each row brings to its leaf: `amount` for each of its outputs."""

    start: np.ndarray
    output: np.ndarray
    amount: np.ndarray
    width: int

    @staticmethod
    def of(table: Table) -> "Answers":
        target, ones = table.schema.target, np.ones(table.n_rows)
        if target.is_multilabel:
            labels = table.label_sets
            return Answers(
                labels.indptr.astype(np.uint64), labels.indices.astype(np.uint32), ones, labels.shape[1]
            )
        one_each = np.arange(table.n_rows + 1, dtype=np.uint64)
        if target.is_classification:
            return Answers(one_each, table.targets.astype(np.uint32), ones, len(target.classes))
        return Answers(one_each, np.zeros(table.n_rows, np.uint32), np.array(table.targets), 1)


class Member(NamedTuple):
    """One tree, breadth first."""

    is_inner: np.ndarray
    tests: np.ndarray
    route_category: np.ndarray
    leaves: Leaves


def as_member(output: Output, rows: Rows, answers: Answers) -> Member:
    """Each leaf gets the weighted mean answer of the `rows` that growth left in it."""
    nodes = output.nodes
    order = breadth_first(nodes["parent"], nodes["branch"], nodes["n_children"])
    n_tests = len(nodes) // 2
    room = min(len(answers.output), (n_tests + 1) * answers.width)
    is_inner, tests = np.empty(len(nodes), bool), np.zeros(n_tests, _TEST)
    categories = np.empty(len(output.routes), np.int32)
    n_routes = _keep_tests(
        nodes, order, output.routes, np.empty(len(nodes), np.int64), is_inner, tests, categories
    )
    leaves = Leaves(
        np.empty(n_tests + 1), np.empty(n_tests + 1, np.int32), np.empty(room + 1, np.int32), np.empty(room)
    )
    n_listed = _average_leaves(
        nodes,
        order,
        rows.row,
        rows.weight,
        *answers[:3],
        np.zeros(answers.width),
        np.zeros(answers.width, bool),
        *leaves,
    )
    leaves = leaves._replace(output=leaves.output[:n_listed].copy(), value=leaves.value[:n_listed].copy())
    return Member(is_inner, tests, categories[:n_routes], leaves)


@kernel
def _keep_tests(
    nodes: np.ndarray,
    order: np.ndarray,
    routes: np.ndarray,
    first_route: np.ndarray,
    is_inner: np.ndarray,
    tests: np.ndarray,
    categories: np.ndarray,
) -> int:
    n_routes = 0
    for place in range(len(nodes)):
        first_route[place], n_routes = n_routes, n_routes + nodes[place].n_routes
    n_tests = n_kept = 0
    for place in range(len(order)):
        node = nodes[order[place]]
        is_inner[place] = node.n_children > 0
        if is_inner[place]:
            test = tests[n_tests]
            test.column, test.blank, test.n_routes = node.column, node.blank, node.n_routes
            test.low, test.high, test.gain = node.low, node.high, node.gain
            for route in range(node.n_routes):
                categories[n_kept + route] = routes[first_route[order[place]] + route, 0]
            n_tests, n_kept = n_tests + 1, n_kept + node.n_routes
    return n_kept


@kernel
def _average_leaves(
    nodes: np.ndarray,
    order: np.ndarray,
    row: np.ndarray,
    weight: np.ndarray,
    start: np.ndarray,
    row_output: np.ndarray,
    amount: np.ndarray,
    sums: np.ndarray,
    is_listed: np.ndarray,
    leaf_weight: np.ndarray,
    n_outputs: np.ndarray,
    output: np.ndarray,
    value: np.ndarray,
) -> int:
    n_leaves = n_listed = 0
    for place in range(len(order)):
        node, first, total = nodes[order[place]], n_listed, 0.0
        if node.n_children:
            continue
        for position in range(node.start, node.stop):
            total += weight[position]
            for cell in range(start[row[position]], start[row[position] + np.uint32(1)]):
                own = row_output[cell]
                output[n_listed] = own
                n_listed += not is_listed[own]
                is_listed[own] = True
                sums[own] += weight[position] * amount[row[position]]
        if n_listed > first + 1:
            sort_in_place(output[first:n_listed])
        for item in range(first, n_listed):
            value[item], sums[output[item]], is_listed[output[item]] = sums[output[item]] / total, 0.0, False
        leaf_weight[n_leaves], n_outputs[n_leaves] = total, n_listed - first
        n_leaves += 1
    return n_listed


def as_forest(members: Sequence[Member], tree_weight: np.ndarray, data: Presorted) -> Forest:
    n_nodes = np.array([len(member.is_inner) for member in members], np.int64)
    if n_nodes.sum() > MAX_NODES:
        raise OptionError(
            f"A forest holds at most {MAX_NODES:,} nodes. Lower n_estimators, or raise min_leaf."
        )
    inner = np.flatnonzero(np.concatenate([member.is_inner for member in members]))
    tests, schema = joined(*(member.tests for member in members)), data.table.schema

    def by_node(of_tests: np.ndarray, at_leaves: float, dtype: type) -> np.ndarray:
        spread: np.ndarray = np.full(n_nodes.sum(), at_leaves, dtype)
        spread[inner] = of_tests
        return spread

    gains = tests["gain"] * np.repeat(tree_weight, n_nodes // 2)
    by_column = np.bincount(tests["column"], gains, len(schema.columns)).astype(float)
    return Forest(
        n_nodes,
        tree_weight,
        by_node(tests["column"], -1, np.int32),
        by_node(thresholds_of(tests, data), np.nan, np.float64),
        by_node(tests["blank"], 0, np.int8),
        by_node(tests["n_routes"], 0, np.int32),
        np.concatenate([member.route_category for member in members]),
        Leaves(*map(np.concatenate, zip(*(member.leaves for member in members), strict=True))),
        max(1, len(schema.target.classes)),
        by_column / (by_column.sum() or 1.0),
    )
