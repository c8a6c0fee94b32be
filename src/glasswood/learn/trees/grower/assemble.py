"""Makes a `Tree` of the grower's output, numbered the same way whichever thread grew which node."""

from collections.abc import Callable

import numpy as np

from glasswood.jit import kernel
from glasswood.learn.trees.grower.presort import Presorted
from glasswood.learn.trees.grower.state import Output
from glasswood.learn.trees.grower.thresholds import MIDPOINT_DIGITS, by_column, thresholds_between
from glasswood.models.tree import MEAN, Tree

Placement = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Thresholds from their columns and the keys below and above them."""


def thresholds_of(tests: np.ndarray, data: Presorted, place: Placement | None = None) -> np.ndarray:
    """`Tree.threshold` for nodes or candidates."""
    table, columns = data.table, data.layout.columns
    thresholds = np.where(tests["high"] < 0, np.inf, np.nan)
    is_ordered = np.append(~columns["unordered"], False)
    cuts = np.flatnonzero(is_ordered[tests["column"]] & (tests["high"] >= 0))
    column, sides = tests["column"][cuts], np.stack((tests["low"][cuts], tests["high"][cuts]))
    low, high = np.empty(sides.shape)
    is_sorted = (columns["slot"] >= 0).tolist()
    for index, own in by_column(column):
        keys = table.column(index) if is_sorted[index] else data.layout.bin_key
        low[own], high[own] = keys[sides.take(own, axis=1)]
    if place:
        thresholds[cuts] = place(column, low, high)
    else:
        thresholds[cuts] = thresholds_between(table.schema.columns, column, low, high, MIDPOINT_DIGITS)
    return thresholds


def class_shares(stats: np.ndarray, parent: np.ndarray) -> np.ndarray:
    """An empty leaf answers as its parent does."""
    totals = np.einsum("ij->i", stats)
    empty = np.flatnonzero(totals == 0)
    totals[empty] = 1.0
    shares = stats / totals[:, None]
    shares[empty] = shares[parent[empty]]
    return shares


def unordered_tree(output: Output, data: Presorted, place: Placement | None = None) -> Tree:
    """The nodes in the order of growth, from which `Tree.gather` takes a real tree."""
    nodes, stats, routes = output
    is_classification = data.table.schema.target.is_classification
    return Tree(
        **{
            name: nodes[name].copy()
            for name in ("n_children", "column", "blank", "other", "n_routes", "gain")
        },
        threshold=thresholds_of(nodes, data, place),
        route_category=routes[:, 0].copy(),
        route_branch=routes[:, 1].copy(),
        stats=stats,
        value=class_shares(stats, nodes["parent"]) if is_classification else stats[:, [MEAN]],
        weight=nodes["weight"].copy(),
    )


def breadth_first(parent: np.ndarray, branch: np.ndarray, n_children: np.ndarray) -> np.ndarray:
    """The nodes of a tree in breadth-first order, where the root is node 0."""
    first = np.cumsum(n_children, dtype=np.int64) - n_children
    children, order = np.empty(len(parent), np.int64), np.empty(len(parent), np.int64)
    children[first[parent[1:]] + branch[1:]] = np.arange(1, len(parent))
    _visit(first, n_children.astype(np.int64), children, order)
    return order


@kernel
def _visit(first: np.ndarray, n_children: np.ndarray, children: np.ndarray, order: np.ndarray) -> None:
    order[0], n_queued = 0, 1
    for place in range(len(order)):
        for child in range(n_children[order[place]]):
            order[n_queued] = children[first[order[place]] + child]
            n_queued += 1


def assemble(output: Output, data: Presorted, place: Placement | None = None) -> tuple[Tree, np.ndarray]:
    """The tree, and the place in the output of each of its nodes."""
    nodes = output.nodes
    order = breadth_first(nodes["parent"], nodes["branch"], nodes["n_children"])
    return unordered_tree(output, data, place).gather(order, nodes["n_children"][order] == 0), order
