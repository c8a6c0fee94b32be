"""Runs the growth kernel in short calls, to share work among threads, show progress and heed Ctrl-C."""

import heapq
import itertools
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from glasswood.learn.trees.grower.impurity import xlogx_table
from glasswood.learn.trees.grower.presort import Presorted
from glasswood.learn.trees.grower.recipe import ENTROPY, Recipe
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
    growth = _Growth(
        data, recipe._replace(every_column=recipe.every_column or recipe.quinlan or bool(on_node))
    )
    if max_leaves is not None:
        growth.best_first(max_leaves, progress, on_node)
    elif on_node:
        worker, task = growth.new_worker(), Task.for_root(data.rows)
        while len(task.pending):
            on_node(growth.advance(worker, task, 1), worker.candidates)
    else:
        growth.in_threads(thread_count(n_jobs, len(data.rows.row) * growth.cells_a_row), progress)
    return growth.whole()


class _Growth:
    def __init__(self, data: Presorted, recipe: Recipe) -> None:
        self.data, self.recipe, self.layout = data, recipe, data.layout
        self.n_rows = len(data.rows.row)
        if recipe.criterion == ENTROPY:
            self.layout = data.layout._replace(xlogx=xlogx_table(self.n_rows))
        self.cells_a_row = 4 + len(data.rows.entries) + len(data.layout.row_bins) // data.table.n_rows
        self.outputs: dict[int, Output] = {}
        self._calls = itertools.count()

    def new_worker(self) -> Worker:
        target = self.data.table.schema.target
        n_stats = len(target.classes) if target.is_classification else 3
        return Worker(self.layout, self.recipe, self.n_rows, n_stats)

    def advance(self, worker: Worker, task: Task, budget: int) -> Output:
        call = next(self._calls)
        self.outputs[call] = worker.advance(task, call, budget)
        return self.outputs[call]

    def whole(self) -> Output:
        if len(self.outputs) == 1:
            return self.outputs[0]
        outputs = [self.outputs[call] for call in range(len(self.outputs))]
        nodes, stats, routes = zip(*outputs, strict=True)
        whole = Output(joined(*nodes), np.concatenate(stats), np.concatenate(routes))
        sizes = np.array([len(output.nodes) for output in outputs])
        call, place = np.divmod(whole.nodes["parent"], IDS_A_CALL)
        whole.nodes["parent"] = np.where(call < 0, -1, (np.cumsum(sizes) - sizes)[call] + place)
        return whole

    def in_threads(self, threads: int, progress: Callable[[float], None]) -> None:
        """Each thread has a task of its own, and gives up its largest pending node when another may idle."""
        spare, changed = [Task.for_root(self.data.rows)], threading.Condition()
        busy, rows_done, stopped = 0, 0.0, False
        total_weight = self.data.rows.weight.sum()
        budget = max(1, _CELLS_A_CALL // self.cells_a_row)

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
                share = budget if threads == 1 else min(budget, self.n_rows // threads)
                nodes = self.advance(worker, task, 1 if wanted else share).nodes
                if len(task.pending) or len(self.outputs) > 1:
                    rows_done += nodes["weight"][nodes["n_children"] == 0].sum()
                    progress(min(1.0, rows_done / total_weight))

        def work() -> None:
            nonlocal busy, stopped
            try:
                worker = self.new_worker()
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
            finish(self.new_worker(), spare.pop())
            return
        with ThreadPoolExecutor(threads - 1) as pool:
            helpers = [pool.submit(work) for _ in range(threads - 1)]
            work()
            for helper in helpers:
                helper.result()

    def best_first(self, max_leaves: int, progress: Callable[[float], None], on_node: OnNode | None) -> None:
        """Find each leaf's test, and keep the one that gains most, until the leaves run out."""
        worker, n_leaves = self.new_worker(), 1
        frontier: list[tuple[float, int, np.ndarray, Task]] = []

        def consider(task: Task) -> None:
            output = self.advance(worker, task, 1)
            if on_node:
                on_node(output, worker.candidates)
            if len(task.pending):
                # Rounded, so that equal gains go to the earlier node whatever the order of summing was.
                gain = float(f"{output.nodes['gain'][0]:.9e}")
                heapq.heappush(frontier, (-gain, len(self.outputs), output.nodes, task))

        consider(Task.for_root(self.data.rows))
        while frontier:
            _, _, nodes, task = heapq.heappop(frontier)
            if n_leaves + len(task.pending) - 1 > max_leaves:
                nodes["n_children"] = 0
                continue
            n_leaves += len(task.pending) - 1
            for place in reversed(range(len(task.pending))):
                consider(task.detach(place, self.recipe))
            progress(n_leaves / max_leaves)
