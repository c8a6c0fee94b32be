"""Reduced-error pruning (Quinlan, 1987): a subtree stays only if it does better on held-out rows."""

from collections.abc import Callable

import numpy as np

from glasswood.data.table import Table
from glasswood.evaluate.folds import inner_folds
from glasswood.learn.trees.pruning.losses import held_out_losses
from glasswood.models.tree import Tree

_PARTS = 3


def grow_and_prune(table: Table, grow: Callable[[Table], Tree], seed: int) -> Tree:
    """Grow on about two thirds of the rows and prune on the rest: whole groups, or the latest rows."""
    if table.n_rows < _PARTS:
        return grow(table)
    _, pruning = inner_folds(table, _PARTS, seed)[-1]
    growing = np.delete(np.arange(table.n_rows), pruning)
    return prune_on(grow(table.take(growing)), table.take(pruning))


def prune_on(tree: Tree, table: Table) -> Tree:
    as_leaf, least = held_out_losses(tree, table)
    cut = np.zeros(tree.n_nodes, bool)
    for parents, children, starts in tree.families:
        as_subtree = least[parents] + np.add.reduceat(least[children], starts)
        cut[parents] = as_leaf[parents] <= as_subtree * (1 + 1e-9)
        least[parents] = np.minimum(as_leaf[parents], as_subtree)
    return tree.pruned(cut)
