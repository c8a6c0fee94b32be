"""Runs the growth kernel in short calls, to share work among threads, show progress and heed Ctrl-C."""

import itertools
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from glasswood.learn.trees.grower.presort import Presorted
from glasswood.learn.trees.grower.recipe import Recipe
from glasswood.learn.trees.grower.state import Output, joined
from glasswood.learn.trees.grower.worker import IDS_A_CALL, Task, Worker
from glasswood.threads import thread_count

_CELLS_A_CALL = 4_000_000
_CELLS_WORTH_HANDING_OVER = 10_000

OnNode = Callable[[Output, np.ndarray], None]
"""Receives one node, and the candidates that it weighed."""


def grow(
    data: Presorted,
    recipe: Recipe,
    n_jobs: int | None = 1,
    *,
    max_leaves: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
    on_node: OnNode | None = None,
) -> Output:
    """All nodes, parents first, each naming its parent's place. This uses `data` up.

    With `on_node`, nodes are grown one at a time and keep the order in which it received them.
    """
    recipe = recipe._replace(every_column=recipe.every_column or recipe.quinlan or bool(on_node))
    if max_leaves is not None or on_node:
        return grow_on(Worker(data, recipe), data, max_leaves, progress, on_node)
    growth = _Growth(data, recipe)
    growth.in_threads(thread_count(n_jobs, len(data.rows.row) * growth.cells_a_row), progress)
    return _whole(growth.outputs)


def grow_on(
    worker: Worker,
    data: Presorted,
    max_leaves: int | None,
    progress: Callable[[float], None] = lambda share: None,
    on_node: OnNode | None = None,
) -> Output:
    """The same in this thread alone, with a worker that may go on to other samples of the table."""
    growth, task = _Growth(data, worker.recipe), Task.for_root(data.rows, max_leaves)
    while len(task.pending):
        output = growth.advance(worker, task, 1 if on_node else growth.budget)
        if on_node and len(output.nodes):
            on_node(output, worker.candidates)
        if max_leaves:
            progress(1 - task.spare_leaves / max_leaves)
    output = _whole(growth.outputs)
    if max_leaves:
        # The budget may not have reached a node's children.
        output.nodes["n_children"] = np.bincount(output.nodes["parent"][1:], minlength=len(output.nodes))
    return output


def _whole(calls: Mapping[int, Output]) -> Output:
    """The outputs of some calls of the kernel, numbered from 0, as one."""
    if len(calls) == 1:
        return calls[0]
    outputs = [calls[call] for call in range(len(calls))]
    nodes, stats, routes = zip(*outputs, strict=True)
    joint = Output(joined(*nodes), np.concatenate(stats), np.concatenate(routes))
    sizes = np.array([len(output.nodes) for output in outputs])
    call, place = np.divmod(joint.nodes["parent"], IDS_A_CALL)
    joint.nodes["parent"] = np.where(call < 0, -1, (np.cumsum(sizes) - sizes)[call] + place)
    return joint


class _Growth:
    def __init__(self, data: Presorted, recipe: Recipe) -> None:
        self.data, self.recipe = data, recipe
        self.n_rows = len(data.rows.row)
        self.cells_a_row = 4 + len(data.rows.entries) + len(data.layout.row_bins) // data.table.n_rows
        if data.codes:
            self.cells_a_row = 1 + recipe.columns_drawn
        self.budget = max(1, _CELLS_A_CALL // self.cells_a_row)
        self.outputs: dict[int, Output] = {}
        self._calls = itertools.count()

    def advance(self, worker: Worker, task: Task, budget: int) -> Output:
        call = next(self._calls)
        self.outputs[call] = worker.advance(task, call, budget)
        return self.outputs[call]

    def in_threads(self, threads: int, progress: Callable[[float], None]) -> None:
        """Each thread has a task of its own, and gives up its largest pending node when another may idle."""
        spare, changed = [Task.for_root(self.data.rows)], threading.Condition()
        busy, rows_done, stopped = 0, 0.0, False
        total_weight = self.data.rows.weight.sum()

        def finish(worker: Worker, task: Task) -> None:
            nonlocal rows_done
            while len(task.pending) and not stopped:
                wanted = (
                    len(spare) < threads - 1
                    and task.sizes.max() * self.cells_a_row > _CELLS_WORTH_HANDING_OVER
                )
                if wanted and len(task.pending) > 1:
                    largest = int(task.sizes.argmax())
                    with changed:
                        spare.append(task.detach(largest, self.recipe))
                        changed.notify()
                    task.pending = np.delete(task.pending, largest)
                    continue
                share = self.budget if threads == 1 else min(self.budget, self.n_rows // threads)
                nodes = self.advance(worker, task, 1 if wanted else share).nodes
                if len(task.pending) or len(self.outputs) > 1:
                    rows_done += nodes["weight"][nodes["n_children"] == 0].sum()
                    progress(min(1.0, rows_done / total_weight))

        def work() -> None:
            nonlocal busy, stopped
            try:
                worker = Worker(self.data, self.recipe)
                while True:
                    with changed:
                        while busy and not spare and not stopped:
                            changed.wait()
                        if stopped or not spare:
                            return
                        task, busy = spare.pop(), busy + 1
                    finish(worker, task)
                    with changed:
                        busy -= 1
            finally:
                with changed:
                    stopped = True
                    changed.notify_all()

        if threads == 1:
            finish(Worker(self.data, self.recipe), spare.pop())
            return
        with ThreadPoolExecutor(threads - 1) as pool:
            helpers = [pool.submit(work) for _ in range(threads - 1)]
            work()
            for helper in helpers:
                helper.result()
