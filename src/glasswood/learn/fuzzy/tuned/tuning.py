"""Tunes a crisp tree's softened thresholds and its leaves together, by L-BFGS."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import Bounds, minimize

from glasswood.data.table import Table
from glasswood.learn.fuzzy.tuned.leaves import ClassLeaves, Leaves, NumberLeaves
from glasswood.learn.fuzzy.tuned.loss import Loss, Parts
from glasswood.learn.fuzzy.tuned.slopes import Slopes, shared, short_ends
from glasswood.learn.options import Watcher
from glasswood.learn.trees.search.size import LEAVES_ON_A_PAGE
from glasswood.models.tree import Tree

# Widths are in spreads of a node's rows. Pulls and prices are in units of log likelihood.
_WIDE = 4.0
_WIDEST = 150.0
_PULL_ON_SHIFT = 4.0
_PULL_ON_WIDTH = 4.0
_PRICE_OF_A_LEAF = 0.5
_STEPS_OF_A_TRIAL = 15
_STEPS_TO_FINISH = 30
_MOST_LEAVES_TO_PRUNE = 2 * LEAVES_ON_A_PAGE


@dataclass(frozen=True)
class Draft:
    tree: Tree
    """The crisp tree, whose values the leaves are pulled toward."""
    slopes: Slopes
    free: np.ndarray
    """A row a node: the numbers that `Leaves` turns into its answer."""
    cost: float = math.inf


def tuned(tree: Tree, slopes: Slopes, table: Table, prune: bool, watcher: Watcher) -> tuple[Tree, Parts]:
    """The tree, less the tests that softness made idle, and each node's slope and answer."""
    tuner = Tuner(tree, table)
    # A smooth trend and a true step are separate minima, so both are tried.
    trials = []
    for width in (np.full(len(slopes), tuner.usual_width), slopes.gap / slopes.scale):
        start = replace(slopes, log_width=np.log(width))
        trials.append(tuner.descend(Draft(tree, start, tuner.leaves.start(tree.value)), _STEPS_OF_A_TRIAL))
        watcher.progress(len(trials) / 4)
    draft = min(trials, key=lambda trial: trial.cost)
    if prune and tree.n_leaves <= _MOST_LEAVES_TO_PRUNE:
        draft = tuner.pruned(draft)
    draft = replace(draft, slopes=shared(draft.slopes, draft.tree))
    draft = tuner.descend(draft, _STEPS_TO_FINISH, in_order=True)
    watcher.progress(1.0)
    foot, top = map(draft.slopes.on_nodes, short_ends(draft.slopes, table.schema.columns))
    return draft.tree, Parts(foot, top, tuner.leaves.answers(tuner.leaves.values(draft.free)))


class Tuner:
    def __init__(self, tree: Tree, table: Table) -> None:
        self._table = table
        self.leaves: Leaves = (ClassLeaves if table.schema.target.is_classification else NumberLeaves)(
            tree, table
        )
        # With wide terms a row visits most nodes, which only a small tree can afford.
        self.usual_width = _WIDE * min(1.0, math.sqrt(LEAVES_ON_A_PAGE / tree.n_leaves))

    def cost(self, draft: Draft, loss: Loss, start: np.ndarray, in_order: bool) -> tuple[float, np.ndarray]:
        """The loss plus the pulls, and the gradient by shifts, log widths and free numbers.

        With `in_order`, a column's k-th slope takes its k-th lowest foot and top, so that no two cross.
        """
        slopes = draft.slopes
        foot, top = slopes.ends()
        feet, tops = (slopes.ranks(end) if in_order else slice(None) for end in (foot, top))
        parts = Parts(slopes.on_nodes(foot[feet]), slopes.on_nodes(top[tops]), self.leaves.values(draft.free))
        total, gradient = loss(parts)
        by_foot, by_top = np.empty((2, len(slopes)))
        by_foot[feet], by_top[tops] = slopes.from_nodes(gradient.foot), slopes.from_nodes(gradient.top)
        by_foot *= slopes.scale * (foot > slopes.low)
        by_top *= slopes.scale * (top < slopes.high)
        # The pull on a width fades with distance, so that enough evidence can keep a step sharp.
        stretch = slopes.log_width - math.log(self.usual_width)
        total += _PULL_ON_SHIFT * (slopes.shift**2).sum() + _PULL_ON_WIDTH * np.log1p(stretch**2).sum()
        by_shift = by_foot + by_top + 2 * _PULL_ON_SHIFT * slopes.shift
        by_width = (by_top - by_foot) * np.exp(slopes.log_width) / 2
        by_width += 2 * _PULL_ON_WIDTH * stretch / (1 + stretch**2)
        pull, by_free = self.leaves.pulled(draft.free, start, gradient.value)
        return float(total + pull), np.concatenate((by_shift, by_width, by_free.ravel()))

    def descend(self, draft: Draft, n_steps: int, in_order: bool = False) -> Draft:
        slopes, n, leaves = draft.slopes, len(draft.slopes), self.leaves
        loss, start = Loss(draft.tree, self._table, leaves.y), leaves.start(draft.tree.value)
        is_leaf = np.repeat(draft.tree.n_children == 0, start.shape[1])
        moving = np.flatnonzero(np.append(np.ones(2 * n), is_leaf))
        step, least, most = (part[moving] for part in self._steps_and_bounds(draft))
        numbers = np.concatenate((slopes.shift, slopes.log_width, draft.free.ravel()))

        def at(point: np.ndarray) -> Draft:
            numbers[moving] = point * step
            moved = replace(slopes, shift=numbers[:n], log_width=numbers[n : 2 * n])
            return Draft(draft.tree, moved, numbers[2 * n :].reshape(start.shape))

        def cost(point: np.ndarray) -> tuple[float, np.ndarray]:
            total, gradient = self.cost(at(point), loss, start, in_order)
            return total, gradient[moving] * step

        found = minimize(
            cost, numbers[moving] / step, jac=True, method="L-BFGS-B",
            bounds=Bounds(least / step, most / step),
            options={"maxiter": n_steps, "maxfun": 2 * n_steps, "ftol": 1e-4},
        )  # fmt: skip
        return replace(at(found.x), cost=float(found.fun))

    def _steps_and_bounds(self, draft: Draft) -> np.ndarray:
        """Each number moves in steps of about its standard error, or the root's would drown out the rest."""
        slopes, leaves = draft.slopes, self.leaves
        step = 1 / np.sqrt(0.1 * slopes.weight + 2)
        lowest, highest = ((end - slopes.origin) / slopes.scale for end in (slopes.low, slopes.high))
        shifts = step * np.minimum(1.0, np.exp(slopes.log_width / 2)), lowest, highest
        widths = 2 * step, np.log(np.minimum(slopes.gap / slopes.scale, 1.0)), math.log(_WIDEST)
        free = np.repeat(leaves.step(draft.tree.weight), draft.free.shape[1]), leaves.least, leaves.most
        return np.hstack([np.broadcast_arrays(*own) for own in (shifts, widths, free)])

    def pruned(self, draft: Draft) -> Draft:
        """From the bottom up, two leaves become one where that adds less to the loss than a leaf's price."""
        tree, slopes, free = draft.tree, draft.slopes, draft.free.copy()
        loss, (foot, top) = Loss(tree, self._table, self.leaves.y), map(slopes.on_nodes, slopes.ends())
        below = {node: [node] for node in np.flatnonzero(tree.n_children == 0).tolist()}
        so_far, _ = loss(Parts(foot, top, self.leaves.values(free)))
        as_leaf = np.zeros(tree.n_nodes, bool)
        for node in np.flatnonzero(tree.n_children)[::-1].tolist():
            left, right = tree.children(node)
            if left in below and right in below:
                trial, joined = free.copy(), [node, *below[left], *below[right]]
                trial[joined] = np.average(free[[left, right]], axis=0, weights=tree.weight[[left, right]])
                total, _ = loss(Parts(foot, top, self.leaves.values(trial)))
                if total < so_far + _PRICE_OF_A_LEAF:
                    free, so_far, below[node], as_leaf[node] = trial, total, joined, True
        kept = np.flatnonzero(np.append(True, ~as_leaf[tree.parent[1:]]))
        slopes = replace(slopes, of_node=np.where(as_leaf, -1, slopes.of_node)[kept])
        return Draft(tree.gather(kept, as_leaf[kept]), slopes, free[kept])
