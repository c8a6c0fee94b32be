"""Fills a tree's nodes with the rows of a table, and smooths what they predict."""

from dataclasses import replace

import numpy as np

from glasswood.data.table import Table
from glasswood.jit import kernel
from glasswood.learn.trees.grower.assemble import class_shares
from glasswood.models.traverse import Walker
from glasswood.models.tree import MEAN, Tree


def recounted(tree: Tree, table: Table) -> Tree:
    """The same tests with this table's statistics, gains and predictions; an empty node has its parent's."""
    rows, nodes, shares = Walker(tree).arrivals(table)
    weights, y = table.row_weights[rows] * (1.0 if shares is None else shares), table.targets[rows]
    if table.schema.target.is_classification:
        n_classes = len(table.schema.target.classes)
        ended = np.bincount(nodes * n_classes + y, weights, tree.n_nodes * n_classes)
        stats = tree.summed_upward(ended.reshape(-1, n_classes))
        weight, value = stats.sum(axis=1), class_shares(stats, tree.parent)
    else:
        centre = np.average(y, weights=weights)
        ended = np.stack(
            [np.bincount(nodes, weights * (y - centre) ** power, tree.n_nodes) for power in range(3)], 1
        )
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


def smoothed(value: np.ndarray, weight: np.ndarray, parent: np.ndarray, strength: float) -> np.ndarray:
    """Each node's value as if `strength` more rows had brought its parent's. Parents must come first."""
    value = np.array(value, order="C")
    _smooth(value, weight, np.ascontiguousarray(parent), float(strength))
    return value


@kernel
def _smooth(value: np.ndarray, weight: np.ndarray, parent: np.ndarray, strength: float) -> None:
    for node in range(1, len(value)):
        if parent[node] >= 0:
            pull = strength / (weight[node] + strength) if weight[node] > 0 else 1.0
            for slot in range(value.shape[1]):
                value[node, slot] += pull * (value[parent[node], slot] - value[node, slot])
