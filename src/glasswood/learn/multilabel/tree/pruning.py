"""Prunes by the errors of each node's set of labels."""

from dataclasses import replace

import numpy as np

from glasswood.learn.multilabel.tree.held_out import best_first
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
    errors = errors.sum(axis=1)
    alphas = alphas_for(tree, errors)
    # No test outlasts its parent, and each that stays adds one leaf.
    if np.count_nonzero(alphas) < most_leaves:
        return tree.pruned(alphas == 0)
    cut = alphas <= np.sort(alphas)[-most_leaves]
    # Tests that help only together go together, which can leave far less than the limit allows.
    late = np.ones(tree.n_nodes, bool)
    late[best_first(tree)[: most_leaves - 1]] = False
    inner = np.flatnonzero(tree.n_children)
    saved = errors[inner] - errors[tree.first_child[inner]] - errors[tree.first_child[inner] + 1]
    if saved @ ~cut[inner] >= saved @ ~late[inner]:
        return tree.pruned(cut)
    return pruned_by_errors(tree.pruned(late), thresholds, hierarchy, most_leaves)


def without_idle_tests(model: LabelTreeModel) -> LabelTreeModel:
    return replace(
        model, tree=pruned_by_errors(model.tree, model.thresholds, model.hierarchy, model.n_leaves)
    )
