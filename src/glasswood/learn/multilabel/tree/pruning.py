"""Prunes by the errors of each node's set of labels."""

from dataclasses import replace

import numpy as np

from glasswood.learn.trees.pruning.cost_complexity import alphas_for
from glasswood.models.label_trees.tree import LabelTreeModel
from glasswood.models.multilabel.hierarchy import Hierarchy
from glasswood.models.multilabel.thresholds import Thresholds
from glasswood.models.tree import Tree


def pruned_by_errors(tree: Tree, thresholds: Thresholds, hierarchy: Hierarchy, most_leaves: int) -> Tree:
    """Without the tests that save no errors, and then without the weakest links until it fits.

    A threshold t is the best decision when a false label costs t and a missed one 1 - t.
    """
    chosen = thresholds.chosen(tree.value, hierarchy)
    price = np.array(thresholds.by_label or thresholds.shared).clip(0.001, 0.999)
    errors = np.where(chosen, price * (tree.weight[:, None] - tree.stats), (1 - price) * tree.stats)
    alphas = alphas_for(tree, errors.sum(axis=1))
    # No test outlasts its parent, and each that stays adds one leaf.
    strongest = np.sort(alphas)[::-1]
    return tree.pruned(alphas <= (strongest[most_leaves - 1] if most_leaves <= len(alphas) else 0.0))


def without_idle_tests(model: LabelTreeModel) -> LabelTreeModel:
    return replace(
        model, tree=pruned_by_errors(model.tree, model.thresholds, model.hierarchy, model.n_leaves)
    )
