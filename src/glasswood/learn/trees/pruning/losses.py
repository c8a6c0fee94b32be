"""What each node would lose if it were a leaf: errors for classes, squared error for numbers."""

import numpy as np

from glasswood.data.table import Table
from glasswood.models.model import decide
from glasswood.models.traverse import Walker
from glasswood.models.tree import VARIANCE, Tree


def training_losses(tree: Tree, is_classification: bool) -> np.ndarray:
    return (
        tree.weight - tree.stats.max(axis=1) if is_classification else tree.weight * tree.stats[:, VARIANCE]
    )


def held_out_losses(tree: Tree, table: Table) -> tuple[np.ndarray, np.ndarray]:
    """For each node, its loss on the rows that reach it, and on those that end there."""
    rows, nodes, shares = Walker(tree).arrivals(table)
    weights = table.row_weights[rows] * (1.0 if shares is None else shares)
    if table.schema.target.is_classification:
        ended = np.bincount(nodes * tree.stats.shape[1] + table.targets[rows], weights, tree.stats.size)
        ended = ended.reshape(tree.stats.shape)
        right = np.arange(tree.n_nodes), decide(tree.value, None)
        reached = tree.summed_upward(ended)
        return reached.sum(axis=1) - reached[right], ended.sum(axis=1) - ended[right]
    distances, guesses = table.targets[rows] - tree.value[0, 0], tree.value[:, 0] - tree.value[0, 0]
    ended = np.stack(
        [np.bincount(nodes, weights * distances**power, tree.n_nodes) for power in range(3)], axis=1
    )
    factors = np.stack((guesses**2, -2 * guesses, np.ones(tree.n_nodes)), axis=1)
    return (tree.summed_upward(ended) * factors).sum(axis=1), (ended * factors).sum(axis=1)
