"""The tuned fuzzy tree: the default tree's search, with thresholds softened and tuned beside the leaves."""

from dataclasses import replace

import numpy as np

from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.fuzzy.tuned.assemble import fuzzy_model
from glasswood.learn.fuzzy.tuned.loss import SHARPNESS, Parts
from glasswood.learn.fuzzy.tuned.slopes import slopes_of
from glasswood.learn.fuzzy.tuned.tuning import tuned
from glasswood.learn.options import Options, Watcher
from glasswood.learn.trees import default
from glasswood.learn.trees.common import check_limits, training_record, with_class_weights
from glasswood.learn.trees.search.size import LEAVES_ON_A_PAGE
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.traverse import Walker
from glasswood.models.tree import Tree

_ROWS_A_LEAF = 1000
_SAMPLE_SIZES = (50_000, 200_000)
"""A large table is tuned on a sample: so many rows for each leaf, within these limits."""


def fit(table: Table, options: Options, watcher: Watcher) -> FuzzyModel:
    check_limits(options)
    if options.prune == "reduced-error":
        raise OptionError(
            "The tuned fuzzy tree has no reduced-error pruning. Leave prune out, or use --model tree."
        )
    tree = _crisp_tree(table, options, watcher.part(0, 0.5))
    weighted = with_class_weights(table, options.class_weight)
    rows, start = _tuning_rows(weighted, tree, options.random_state)
    if len(slopes := slopes_of(start, rows)):
        tree, parts = tuned(start, slopes, rows, options.prune is not False, watcher.part(0.5, 1))
    else:
        parts = Parts(np.full(tree.n_nodes, np.nan), np.full(tree.n_nodes, np.nan), tree.value)
    sharpness = SHARPNESS if len(slopes) and table.schema.target.is_classification else 1
    training = training_record("fuzzy", table, options, tree.used_columns)
    return fuzzy_model(tree, parts, weighted, sharpness, training)


def _crisp_tree(table: Table, options: Options, watcher: Watcher) -> Tree:
    """Soft leaves share their rows, so the data supports more of them than it does of crisp ones."""
    if options.max_leaves is not None or options.prune is False:
        full = default.fit(table, replace(options, prune=False), watcher).tree
        if options.prune is False or _is_mostly_soft(full, table):
            return full
        return default.fit(table, options, Watcher()).tree
    sized = default.fit(table, options, watcher.part(0, 0.8)).tree
    most = min(2 * sized.n_leaves, LEAVES_ON_A_PAGE)
    if not 1 < sized.n_leaves < most:
        return sized
    larger = default.fit(table, replace(options, max_leaves=most, prune=False), watcher.part(0.8, 1)).tree
    return max(sized, larger, key=lambda tree: tree.n_leaves)


def _is_mostly_soft(tree: Tree, table: Table) -> bool:
    """Tests that stay crisp overfit as they do in any tree, so a tree made of them needs cross-validation."""
    return bool(2 * slopes_of(tree, table).weight.sum() >= tree.weight[tree.n_children > 0].sum())


def _tuning_rows(table: Table, tree: Tree, seed: int) -> tuple[Table, Tree]:
    """The rows to tune on, with weights that count as rows, and the tree with its weights in that unit."""
    one_row = min(1.0, float(table.row_weights.mean()))
    weights, most = table.row_weights / one_row, int(np.clip(_ROWS_A_LEAF * tree.n_leaves, *_SAMPLE_SIZES))
    tree = replace(tree, weight=tree.weight / one_row)
    if table.n_rows <= most:
        return replace(table, weights=weights), tree
    # Each leaf gives its share of the sample, and a small leaf all of its rows, so that rare cases are kept.
    leaf = Walker(tree).arrivals(table).node
    quota = min(_ROWS_A_LEAF, most / tree.n_leaves)
    chance = np.clip(quota / np.bincount(leaf)[leaf], most / table.n_rows, 1.0)
    drawn = np.flatnonzero(np.random.default_rng(seed).random(table.n_rows) < chance)
    return replace(table, weights=weights / chance).take(drawn), tree
