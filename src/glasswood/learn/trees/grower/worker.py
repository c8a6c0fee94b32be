"""One thread's scratch arrays, and the stacks of pending nodes that it works on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glasswood.learn.trees.grower.depth_first import grow_depth_first
from glasswood.learn.trees.grower.histogram import BINS_A_PAGE
from glasswood.learn.trees.grower.recipe import Recipe
from glasswood.learn.trees.grower.state import (
    CANDIDATE,
    NODE,
    PENDING,
    Bins,
    Layout,
    Moves,
    Output,
    Rows,
    Scratch,
    Sums,
    Targets,
    joined,
)

IDS_A_CALL = 1 << 32
"""A node's id is its call's number times this, plus its place in that call's output."""

_OUTPUT_CELLS = 1 << 20


@dataclass
class Task:
    """A stack of pending nodes, with the rows that they own."""

    rows: Rows
    pending: np.ndarray

    @staticmethod
    def for_root(rows: Rows) -> Task:
        pending = np.zeros(1, PENDING)
        pending["parent"], pending["stop"], pending["free"] = -1, len(rows.row), len(rows.row)
        return Task(rows, pending)

    @property
    def sizes(self) -> np.ndarray:
        return self.pending["stop"] - self.pending["start"]

    def detach(self, place: int, recipe: Recipe) -> Task:
        """One pending node as a task that another thread can take. The caller drops it from this one."""
        pending = self.pending[place : place + 1].copy()
        if not recipe.copies_rows:
            return Task(self.rows, pending)
        item = pending[0]
        own, shared = slice(item["start"], item["stop"]), slice(item["shared_start"], item["shared_stop"])
        rows = Rows(*(np.concatenate((part[..., own], part[..., shared]), axis=-1) for part in self.rows))
        item["start"], item["stop"] = 0, own.stop - own.start
        item["shared_start"], item["shared_stop"], item["free"] = item["stop"], len(rows.row), len(rows.row)
        return Task(rows, pending)

    def make_room(self, recipe: Recipe) -> None:
        """Leave space for the next node to be copied a few times over."""
        item = self.pending[-1]
        used, size = item["free"], item["stop"] - item["start"] + item["shared_stop"] - item["shared_start"]
        if recipe.copies_rows and used + size > len(self.rows.row):
            capacity = used + max(used, 3 * size)
            larger = Rows(*(np.empty((*part.shape[:-1], capacity), part.dtype) for part in self.rows))
            for part, room in zip(self.rows, larger, strict=True):
                room[..., :used] = part[..., :used]
            self.rows = larger


class Worker:
    def __init__(self, layout: Layout, recipe: Recipe, n_rows: int, n_stats: int) -> None:
        self.layout, self.recipe = layout, recipe
        n_bins, columns = len(layout.bin_column), layout.columns
        self._most_branches = most_branches = (
            int(columns["n_values"][columns["unordered"]].max(initial=2)) + 2
        )
        n_nodes = min(_OUTPUT_CELLS // (n_stats + 8), 8 * n_rows)
        self._output = Output(
            np.empty(n_nodes, NODE),
            np.empty((n_nodes, n_stats)),
            np.empty((n_nodes + 4 * most_branches, 2), np.int32),
        )
        self._pending = np.empty(0, PENDING)
        self._scratch = Scratch(
            Targets(np.empty(n_rows, np.uint16), np.empty(n_rows), np.empty(n_stats, np.uint16)),
            Sums(*np.empty((4, n_stats)), *np.empty((2, n_stats), np.int64)),
            Bins(
                np.zeros(n_bins * n_stats),
                np.empty(n_bins),
                np.empty(n_bins + 1, np.uint64),
                np.zeros(n_bins // 64 + 1, np.uint64),
                np.zeros(n_bins // BINS_A_PAGE + 1, bool),
                np.empty(n_bins, np.uint64),
                np.empty(most_branches, np.uint64),
                np.zeros(n_bins, np.int32),
            ),
            Moves.for_up_to(n_rows, most_branches),
            np.zeros(len(columns) + 1, CANDIDATE),
        )
        self.candidates = self._scratch.candidates[:0]
        """Those of the node grown last."""

    def advance(self, task: Task, call: int, budget: int) -> Output:
        """Grow some of the task's nodes: at least one, and about `budget` rows' worth."""
        task.make_room(self.recipe)
        n_pending = len(task.pending)
        if len(self._pending) < n_pending + 2 * self._most_branches:
            self._pending = np.empty(2 * n_pending + 4 * self._most_branches + 256, PENDING)
        self._pending[:n_pending] = task.pending
        n_pending, n_nodes, n_routes, n_candidates = grow_depth_first(
            self.layout, self.recipe, task.rows, self._pending, n_pending, call * IDS_A_CALL, budget,
            self._output, self._scratch,
        )  # fmt: skip
        task.pending = joined(self._pending[:n_pending])
        self.candidates = self._scratch.candidates[:n_candidates]
        nodes, stats, routes = self._output
        return Output(joined(nodes[:n_nodes]), stats[:n_nodes].copy(), routes[:n_routes].copy())
