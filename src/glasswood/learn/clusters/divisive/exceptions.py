"""Further rules for rows that are blank where the tree asks, which would otherwise all go one way."""

from dataclasses import replace

import numpy as np

from glasswood.data.table import Table
from glasswood.learn.clusters.divisive.draft import bare_tree
from glasswood.learn.clusters.divisive.search import grown
from glasswood.learn.trees.splice import with_subtree
from glasswood.models.conditions import path_conditions
from glasswood.models.traverse import Walker
from glasswood.models.tree import STOP, Tree

_FEWEST_ROWS, _LEAST_SHARE = 3, 0.002
"""What each further rule must put right."""
_LEAF = (0, -1, STOP, STOP, 0, np.nan)


def with_exceptions(tree: Tree, table: Table, wanted: np.ndarray) -> Tree:
    """`wanted` is each row's cluster. Only the tests and the `value` of the result mean anything."""
    n_clusters, least = tree.value.shape[1], max(_FEWEST_ROWS, _LEAST_SHARE * table.n_rows)
    for _ in range(2 * n_clusters):
        ends, best = Walker(tree).arrivals(table).node, None
        wrong = wanted != tree.value.argmax(axis=1)[ends]
        for leaf in np.flatnonzero(np.bincount(ends[wrong], minlength=1) >= least).tolist():
            for condition in path_conditions(tree, leaf):
                rows = np.flatnonzero((ends == leaf) & np.isnan(table.column(condition.column)))
                if wrong[rows].sum() >= least and len(rows) < (ends == leaf).sum():
                    merit, below = _cheapest(table.take(rows), wanted[rows], n_clusters, least)
                    if (merit := merit - (~wrong[rows]).sum()) >= (best[0] if best else 0):
                        best = (merit, leaf, condition.column, below)
        if best is None:
            break
        _, leaf, column, below = best
        fork = bare_tree([(2, column, 1, STOP, 0, np.inf), _LEAF, _LEAF], [])
        fork = replace(fork, stats=tree.value[[leaf] * 3], value=tree.value[[leaf] * 3])
        tree = with_subtree(tree, leaf, with_subtree(fork, 2, below))
    return tree


def _cheapest(table: Table, wanted: np.ndarray, n_clusters: int, charge: float) -> tuple[float, Tree]:
    """The tree that gets most rows right after a charge for each leaf, and that figure."""
    trees = [grown(table, wanted, size) for size in range(2, len(np.unique(wanted)) + 2)]
    trees.insert(0, trees[0].pruned(np.ones(trees[0].n_nodes, bool)))
    merits = [tree.stats[tree.n_children == 0].max(axis=1).sum() - charge * tree.n_leaves for tree in trees]
    tree = trees[int(np.argmax(merits))]
    value = np.eye(n_clusters)[tree.stats.argmax(axis=1)]
    return max(merits), replace(tree, stats=value, value=value)
