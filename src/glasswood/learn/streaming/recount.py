"""Fills a finished tree's nodes from one pass over the bins."""

from functools import partial

import numpy as np

from glasswood.learn.streaming.stream import Binned
from glasswood.learn.streaming.sums import DROPPED, Request, summed
from glasswood.learn.trees.recount import with_sums
from glasswood.models.conditions import branch_conditions
from glasswood.models.tree import MEAN, Tree


def recounted(tree: Tree, data: Binned, class_factors: np.ndarray | None) -> Tree:
    """For a binary tree whose thresholds lie between bins."""
    target, binning = data.sample.schema.target, data.binning
    is_leaf = tree.n_children == 0
    inner, n_leaves = np.flatnonzero(~is_leaf), tree.n_leaves
    targets = np.where(is_leaf, DROPPED - np.cumsum(is_leaf), np.cumsum(~is_leaf) - 1)
    tables = []
    for node in inner.tolist():
        goes_left = branch_conditions(tree, node)[0].holds(np.append(binning.keys[tree.column[node]], np.nan))
        tables.append(targets[tree.first_child[node] + ~goes_left])
    # Any one column's bins add up to the leaf, so the one with the fewest serves.
    column = int(binning.sizes.argmin())
    n_bins, centre = int(binning.sizes[column]), None if target.classes else float(tree.stats[0, MEAN])
    request = Request(
        targets[:1].astype(np.int32),
        np.zeros(1, np.uint64),
        tree.column[inner].astype(np.uint32),
        np.cumsum([0, *map(len, tables)]).astype(np.uint32),
        np.concatenate([*tables, [DROPPED]]).astype(np.int32),
        np.full((n_leaves, 1), column, np.uint32),
        (n_bins * np.arange(n_leaves)).astype(np.uint64).reshape(-1, 1),
        np.full(n_leaves, centre or 0.0),
        np.array(() if class_factors is None else class_factors, np.float64),
        data.draws.start,
        data.draws.stop,
        n_leaves * n_bins,
        tree.stats.shape[1],
    )
    ended = np.zeros(tree.stats.shape)
    ended[is_leaf] = (
        data.total(partial(summed, request), request.target.nbytes).reshape(n_leaves, n_bins, -1).sum(axis=1)
    )
    return with_sums(tree, ended, centre)
