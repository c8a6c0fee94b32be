"""Fills a tree's nodes with the rows of a table."""

from dataclasses import replace

import numpy as np

from glasswood.data.table import Table
from glasswood.learn.trees.grower.assemble import class_shares
from glasswood.models.smoothing import smoothed
from glasswood.models.traverse import Walker
from glasswood.models.tree import MEAN, Tree


def recounted(tree: Tree, table: Table) -> Tree:
    """The same tests with this table's statistics, gains and predictions; an empty node has its parent's."""
    rows, nodes, shares = Walker(tree).arrivals(table)
    weights, y = table.row_weights[rows] * (1.0 if shares is None else shares), table.targets[rows]
    if table.schema.target.is_classification:
        n_classes = len(table.schema.target.classes)
        ended = np.bincount(nodes * n_classes + y, weights, tree.n_nodes * n_classes)
        return with_sums(tree, ended.reshape(-1, n_classes))
    centre = float(np.average(y, weights=weights))
    powers = [np.bincount(nodes, weights * (y - centre) ** power, tree.n_nodes) for power in range(3)]
    return with_sums(tree, np.stack(powers, 1), centre)


def with_sums(tree: Tree, ended: np.ndarray, centre: float | None = None) -> Tree:
    """The same from what ends at each node: each class's weight, or Σw, Σwd and Σwd² around a `centre`."""
    if centre is None:
        stats = tree.summed_upward(ended)
        weight, value = stats.sum(axis=1), class_shares(stats, tree.parent)
    else:
        sums = tree.summed_upward(ended)
        weight = sums[:, 0].copy()
        _, mean, square = (sums / np.where(weight > 0, weight, 1.0)[:, None]).T
        stats = np.stack((weight, centre + mean, np.maximum(0.0, square - mean**2)), axis=1)
        value = stats[:, [MEAN]]
    if not weight.all():
        value = smoothed(value, weight, tree.parent, 0.0)
    # Gini and squared error both fall by the children's spread around their parent.
    spread = weight[1:] * ((value[1:] - value[tree.parent[1:]]) ** 2).sum(axis=1)
    gain = np.bincount(tree.parent[1:], spread, tree.n_nodes).astype(float)
    return replace(tree, stats=stats, weight=weight, value=value, gain=gain)
