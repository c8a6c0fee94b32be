"""Keeps of each grown tree only what a `Forest` needs, and joins them into one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glasswood.errors import OptionError
from glasswood.jit import kernel
from glasswood.learn.trees.grower.presort import Presorted
from glasswood.learn.trees.grower.state import Output
from glasswood.learn.trees.grower.thresholds import MIDPOINT_DIGITS, thresholds_between
from glasswood.models.ensembles.forest import Forest, Leaves

MAX_NODES = 2**31 - 1


class _Nodes(NamedTuple):
    column: np.ndarray
    threshold: np.ndarray
    blank: np.ndarray
    n_routes: np.ndarray
    route_category: np.ndarray


class Member(NamedTuple):
    """One tree's part of each array."""

    nodes: _Nodes
    leaves: Leaves
    gains: np.ndarray
    """By column."""


class Packer:
    """Serves the trees grown on one table, from any thread."""

    def __init__(self, data: Presorted) -> None:
        self._schema, self._layout = data.table.schema, data.layout
        self._sorted_keys = data.table.block(data.layout.sorted_columns)

    def member(self, output: Output, order: np.ndarray, leaves: Leaves) -> Member:
        """`order` lists the nodes breadth first."""
        n_nodes, columns = len(order), self._layout.columns
        by_node = [np.empty(n_nodes, kind) for kind in (np.int32, np.float64, np.int8, np.int32)]
        kept = _Nodes._make([*by_node, np.empty(len(output.routes), np.int32)])
        gains, (first_route, cuts), (low, high) = (
            np.zeros(len(columns)),
            np.empty((2, n_nodes), np.int64),
            np.empty((2, n_nodes)),
        )
        n_routes, n_cuts = _keep_tests(
            output.nodes, output.routes, order, columns, self._layout.bin_key, self._sorted_keys, first_route,
            kept, gains, cuts, low, high,
        )  # fmt: skip
        cuts, low, high = cuts[:n_cuts], low[:n_cuts], high[:n_cuts]
        kept.threshold[cuts] = thresholds_between(
            self._schema.columns, kept.column[cuts], low, high, MIDPOINT_DIGITS
        )
        return Member(kept._replace(route_category=kept.route_category[:n_routes]), leaves, gains)

    def forest(self, members: Sequence[Member], tree_weight: np.ndarray) -> Forest:
        nodes, leaves, gains = zip(*members, strict=True)
        n_nodes = np.array([len(own.column) for own in nodes], np.int64)
        if n_nodes.sum() > MAX_NODES:
            raise OptionError(
                f"A forest holds at most {MAX_NODES:,} nodes. Lower n_estimators, or raise min_leaf."
            )
        by_column = np.sum([weight * own for weight, own in zip(tree_weight, gains, strict=True)], axis=0)
        return Forest(
            n_nodes,
            tree_weight,
            **_Nodes(*map(np.concatenate, zip(*nodes, strict=True)))._asdict(),
            leaves=Leaves(*map(np.concatenate, zip(*leaves, strict=True))),
            width=max(1, len(self._schema.target.classes)),
            importances=by_column / (by_column.sum() or 1.0),
        )


@kernel
def _keep_tests(
    nodes: np.ndarray,
    routes: np.ndarray,
    order: np.ndarray,
    columns: np.ndarray,
    bin_key: np.ndarray,
    sorted_keys: np.ndarray,
    first_route: np.ndarray,
    kept: _Nodes,
    gains: np.ndarray,
    cuts: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> tuple[int, int]:
    """The nodes that need a threshold go in `cuts`, with the keys on either side of it."""
    n_routes = 0
    for place in range(len(nodes) if len(routes) else 0):
        first_route[place], n_routes = n_routes, n_routes + nodes[place].n_routes
    n_routes = n_cuts = 0
    for place in range(len(order)):
        node = nodes[order[place]]
        if not node.n_children:
            kept.column[place], kept.threshold[place], kept.blank[place], kept.n_routes[place] = (
                -1,
                np.nan,
                0,
                0,
            )
            continue
        kept.column[place], kept.blank[place], kept.n_routes[place] = node.column, node.blank, node.n_routes
        kept.threshold[place] = np.inf if node.high < 0 else np.nan
        gains[node.column] += node.gain
        for route in range(node.n_routes):
            kept.route_category[n_routes + route] = routes[first_route[order[place]] + route, 0]
        n_routes += node.n_routes
        if node.high >= 0 and not node.n_routes:
            slot, cuts[n_cuts] = columns[node.column].slot, place
            low[n_cuts] = bin_key[node.low] if slot < 0 else sorted_keys[node.low, slot]
            high[n_cuts] = bin_key[node.high] if slot < 0 else sorted_keys[node.high, slot]
            n_cuts += 1
    return n_routes, n_cuts
