"""Moves each threshold to its best place given the rest of the tree, which growth could not yet see."""

from dataclasses import replace

import numpy as np

from glasswood.data.table import Table
from glasswood.learn.trees.grower.assemble import Placement
from glasswood.learn.trees.recount import recounted
from glasswood.learn.trees.search.objective import IMPURITY_SHARE, Objective
from glasswood.models.conditions import branch_conditions
from glasswood.models.traverse import Walker
from glasswood.models.tree import Tree

_MOST_PASSES = 2
_MOST_LEAVES = 64


def refined(tree: Tree, table: Table, objective: Objective, min_leaf: float, place: Placement) -> Tree:
    """The tree recounted on the table, with thresholds that lower its training loss."""
    tree = recounted(tree, table)
    if not 3 <= tree.n_leaves <= _MOST_LEAVES or table.is_sparse:
        return tree
    keys = table.block(tree.used_columns)
    for _ in range(_MOST_PASSES):
        threshold = _one_pass(tree, table, keys, objective, min_leaf, place)
        if np.array_equal(threshold, tree.threshold, equal_nan=True):
            break
        tree = recounted(replace(tree, threshold=threshold), table)
    return tree


def _one_pass(
    tree: Tree, table: Table, keys: np.ndarray, objective: Objective, min_leaf: float, place: Placement
) -> np.ndarray:
    tree = replace(tree, threshold=tree.threshold.copy())
    walker, weights, y = Walker(tree), table.row_weights, table.targets
    if table.schema.target.is_classification:
        shares = tree.stats * objective.class_factors
        shares /= shares.sum(axis=1, keepdims=True)
        squared_errors = (1 - 2 * shares + (shares**2).sum(axis=1, keepdims=True)) * objective.class_factors
        by_class = IMPURITY_SHARE * squared_errors + (1 - IMPURITY_SHARE) * objective.answers(
            tree.value, as_regrets=True
        )

    def losses(rows: np.ndarray, ends: np.ndarray) -> np.ndarray:
        if table.schema.target.is_classification:
            return weights[rows] * by_class[ends, y[rows]]
        return weights[rows] * (tree.value[ends, 0] - y[rows]) ** 2

    everyone = np.arange(table.n_rows)
    unit = losses(everyone, np.zeros(table.n_rows, np.int64)).sum()
    pending = [(0, everyone)]
    for node, rows in pending:
        left = int(tree.first_child[node])
        if not tree.n_children[node]:
            continue
        column, own = int(tree.column[node]), keys[rows]
        own_keys = own[:, tree.used_columns.index(column)]
        if np.isfinite(tree.threshold[node]):
            ends = [walker.ends_from(own, np.full(len(rows), child)) for child in (left, left + 1)]
            gap = _better_gap(
                own_keys, losses(rows, ends[0]) - losses(rows, ends[1]), tree.threshold[node], 1e-9 * unit
            )
            if gap is not None:
                goes_left = np.where(np.isnan(own_keys), tree.blank[node] == 0, own_keys <= gap[0])
                reached = np.bincount(np.where(goes_left, *ends), weights[rows], tree.n_nodes)
                leaves = walker.ends_from(own, np.full(len(rows), node))
                if reached[leaves].min() >= max(min_leaf * (1 - 1e-9), 1e-300):
                    tree.threshold[node] = place(np.array([column]), gap[:1], gap[1:])[0]
        goes_left = branch_conditions(tree, node)[0].holds(own_keys)
        pending += [(left, rows[goes_left]), (left + 1, rows[~goes_left])]
    return tree.threshold


def _better_gap(
    keys: np.ndarray, cost_of_left: np.ndarray, threshold: float, margin: float
) -> np.ndarray | None:
    """The keys either side of the cheapest cut, the nearest of equals, if it saves more than the margin."""
    order = np.argsort(keys)[: np.count_nonzero(~np.isnan(keys))]
    keys, costs = keys[order], np.cumsum(cost_of_left[order])
    cuts = np.flatnonzero(keys[:-1] < keys[1:])
    now = np.searchsorted(keys, threshold, side="right") - 1
    if not len(cuts) or costs[cuts].min() >= (costs[now] if now >= 0 else 0.0) - margin:
        return None
    best = cuts[costs[cuts] <= costs[cuts].min() + 1e-3 * margin]
    cut = best[-1] if best[-1] < now else best[np.argmax(best > now)]
    return keys[cut : cut + 2]
