"""The one traversal, behind prediction, explanation and the drawn path."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from glasswood.data.table import Table
from glasswood.jit import Int, inlined, kernel
from glasswood.models.tree import BLEND, Tree, runs
from glasswood.threads import map_in_threads, thread_count

Result = TypeVar("Result")

_ROWS_IN_STEP = 64
_MOST_HOPS = 8
_HOP = np.dtype([("threshold", np.float64), ("column", np.uint32), ("below", np.uint32)], align=True)
_CELLS_A_BLOCK = 1 << 19


class Tests(NamedTuple):
    """A tree's tests, as kernels read them."""

    threshold: np.ndarray
    blank: np.ndarray
    other: np.ndarray
    first_route: np.ndarray
    n_routes: np.ndarray
    route_category: np.ndarray
    route_branch: np.ndarray

    @staticmethod
    def of(tree: Tree) -> Tests:
        return Tests(*(getattr(tree, name) for name in Tests._fields))


class Arrivals(NamedTuple):
    """Where rows end. A row that a BLEND divided appears once for each node, with shares that sum to 1."""

    row: np.ndarray
    node: np.ndarray
    share: np.ndarray | None
    """None when no row was divided: the rows are then in order, once each."""


@inlined
def branch_of(tests: Tests, node: Int, key: float) -> int:
    """The branch that a key takes at an inner node, or STOP or BLEND."""
    threshold = tests.threshold[node]
    if key == key and threshold == threshold:
        return int(key > threshold)
    if key != key:
        return tests.blank[node]
    low = tests.first_route[node]
    remaining = np.int64(tests.n_routes[node])
    if remaining == 0:
        return tests.other[node]
    while remaining > 1:
        half = remaining >> 1
        low += half * (tests.route_category[np.uint64(low + half)] <= key)
        remaining -= half
    listed, other = tests.route_branch[np.uint64(low)], tests.other[node]
    return listed if tests.route_category[np.uint64(low)] == key else other


@kernel
def _walk(
    threshold: np.ndarray,
    blank: np.ndarray,
    other: np.ndarray,
    first_route: np.ndarray,
    n_routes: np.ndarray,
    route_category: np.ndarray,
    route_branch: np.ndarray,
    first_child: np.ndarray,
    hops: np.ndarray,
    hops_a_round: int,
    keys: np.ndarray,
    rows: np.ndarray,
    nodes: np.ndarray,
    lanes: np.ndarray,
) -> int:
    """Move each row from its node to where it ends, writing ~node at a BLEND; return how many met one.

    Rows go down in step, so the processor overlaps their loads and has no branch to guess. Each round takes a
    few hops, which pass only thresholds, then one step of any kind, after which finished rows leave.
    """
    tests = Tests(threshold, blank, other, first_route, n_routes, route_category, route_branch)
    item_in, row_in, node_in = lanes[0], lanes[1], lanes[2]
    n_blends = n_started = n_walking = 0
    while n_walking or n_started < len(rows):
        while n_walking < len(item_in) and n_started < len(rows):
            item_in[n_walking], row_in[n_walking], node_in[n_walking] = (
                n_started,
                rows[n_started],
                nodes[n_started],
            )
            n_walking, n_started = n_walking + 1, n_started + 1
        for _ in range(hops_a_round):
            for lane in range(n_walking):
                node = node_in[lane]
                hop = hops[node]
                key = keys[row_in[lane], hop.column]
                node_in[lane] = hop.below + np.uint64(key > hop.threshold) if key == key else node
        n_left = np.uint64(0)
        for lane in range(n_walking):
            item, row, node = item_in[lane], row_in[lane], node_in[lane]
            nodes[item] = node
            if first_child[node]:
                branch = branch_of(tests, node, keys[row, hops[node].column])
                if branch >= 0:
                    item_in[n_left], row_in[n_left], node_in[n_left] = item, row, first_child[node] + branch
                    n_left += np.uint64(1)
                elif branch == BLEND:
                    nodes[item] = ~nodes[item]
                    n_blends += 1
        n_walking = int(np.int64(n_left))
    return n_blends


class Stepper:
    """Moves rows down the nodes of one tree, or of many."""

    def __init__(
        self, tests: Tests, first_child: np.ndarray, column: np.ndarray, used: list[int], hops_a_round: float
    ) -> None:
        """`first_child` is 0 for a leaf. A round should pass the thresholds between two other tests."""
        self._tests, self._first_child, self._used = tests, first_child, used
        self._hops_a_round = int(min(_MOST_HOPS, round(hops_a_round)))
        # A node without a threshold hops to itself.
        hops = ~np.isnan(tests.threshold)
        self._hops = np.empty(len(column), _HOP)
        self._hops["threshold"] = np.where(hops, tests.threshold, np.inf)
        self._hops["below"] = np.where(hops, first_child, np.arange(len(column), dtype=np.int32))
        self._hops["column"] = np.maximum(column, 0)

    @cached_property
    def hops_among_used(self) -> np.ndarray:
        """For keys that hold the used columns alone."""
        if not self._used or len(self._used) == self._used[-1] + 1:
            return self._hops
        hops, places = self._hops.copy(), np.zeros(self._used[-1] + 1, np.uint32)
        places[self._used] = np.arange(len(self._used))
        hops["column"] = places[hops["column"]]
        return hops

    def block(self, table: Table, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The keys of a run of rows, and the hops that read them."""
        if isinstance(table.keys, np.ndarray) and table.keys.flags.c_contiguous:
            return table.keys[start:stop], self._hops
        return table.block(self._used, start, stop), self.hops_among_used

    def walk(self, keys: np.ndarray, hops: np.ndarray, rows: np.ndarray, nodes: np.ndarray) -> int:
        """Replace each of `nodes` with the one where its row ends, and return how many met a BLEND."""
        # Numba would compile writable and read-only keys apart.
        keys.flags.writeable = False
        lanes = np.empty((3, _ROWS_IN_STEP), np.uint64)
        return _walk(*self._tests, self._first_child, hops, self._hops_a_round, keys, rows, nodes, lanes)


class Walker:
    """Sends tables down one tree."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        is_inner, hops = tree.n_children > 0, ~np.isnan(tree.threshold)
        on_thresholds, on_categories = tree.weight[hops].sum(), tree.weight[is_inner & ~hops].sum()
        self._stepper = Stepper(
            Tests.of(tree),
            np.where(is_inner, tree.first_child, 0).astype(np.int32),
            tree.column,
            tree.used_columns,
            on_thresholds / (on_categories + tree.weight[0] or 1),
        )

    def arrivals(self, table: Table, n_jobs: int | None = 1) -> Arrivals:
        """Where every row of the table ends."""
        blocks = self._by_block(table, n_jobs, lambda start, found: found._replace(row=found.row + start))
        rows, nodes = (np.concatenate([block[part] for block in blocks]) for part in (0, 1))
        if all(block.share is None for block in blocks):
            return Arrivals(rows, nodes, None)
        shares = [np.ones(len(block.row)) if block.share is None else block.share for block in blocks]
        return Arrivals(rows, nodes, np.concatenate(shares))

    def answers(
        self,
        table: Table,
        per_node: np.ndarray,
        of_blend: Callable[[np.ndarray], np.ndarray],
        n_jobs: int | None,
    ) -> np.ndarray:
        """Each row's item of `per_node`; `of_blend` makes the same of `Tree.value` rows that were blended."""

        def answer(_: int, found: Arrivals) -> np.ndarray:
            if found.share is None:
                return per_node.take(found.node, axis=0)
            values = self.tree.value[found.node] * found.share[:, None]
            return of_blend(np.stack([np.bincount(found.row, part) for part in values.T], axis=1))

        blocks = self._by_block(table, n_jobs, answer)
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _by_block(
        self, table: Table, n_jobs: int | None, use: Callable[[int, Arrivals], Result]
    ) -> list[Result]:
        used = self.tree.used_columns
        step = _CELLS_A_BLOCK // max(16, len(used)) + 1

        def walk(start: int) -> Result:
            return use(start, self._walk_block(*self._stepper.block(table, start, start + step)))

        if table.n_rows <= step:
            return [walk(0)]
        return map_in_threads(walk, range(0, table.n_rows, step), thread_count(n_jobs, 8 * table.n_rows))

    def ends_from(self, keys: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """Where rows end that start at these nodes, given their used columns. No row may meet a BLEND."""
        nodes = nodes.astype(np.int64)
        self._stepper.walk(keys[:], self._stepper.hops_among_used, np.arange(len(keys)), nodes)
        return nodes

    def _walk_block(self, keys: np.ndarray, hops: np.ndarray) -> Arrivals:
        tree = self.tree
        rows, nodes = np.arange(len(keys)), np.zeros(len(keys), np.int64)
        if not self._stepper.walk(keys, hops, rows, nodes):
            return Arrivals(rows, nodes, None)
        shares, ended = np.ones(len(rows)), []
        while len(rows):
            done = nodes >= 0
            ended.append((rows[done], nodes[done], shares[done]))
            forks = ~nodes[~done]
            n_children = tree.n_children[forks]
            nodes = runs(tree.first_child[forks].astype(np.int64), n_children)
            rows = np.repeat(rows[~done], n_children)
            shares = np.repeat(shares[~done], n_children) * tree.share_of_siblings[nodes]
            rows, nodes, shares = rows[shares > 0], nodes[shares > 0], shares[shares > 0]
            self._stepper.walk(keys, hops, rows, nodes)
        return Arrivals(*(np.concatenate(part) for part in zip(*ended, strict=True)))
