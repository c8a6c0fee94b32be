"""A random forest of Clare and King's trees, with thresholds fitted on its out-of-bag scores."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from glasswood.data.table import Table
from glasswood.learn.ensembles.bagging import Bagged, bag
from glasswood.learn.multilabel.thresholds import ScoreTally
from glasswood.learn.options import Options, Watcher
from glasswood.learn.trees.common import training_record
from glasswood.learn.trees.grower.recipe import LABEL_ENTROPY, Recipe
from glasswood.models.label_trees.forest import LabelForestModel, OutOfBagF1
from glasswood.models.multilabel.thresholds import given_thresholds

_MOST_ROWS_SCORED = 20_000
_SCORES_IN_A_BATCH = 2_000_000


def fit(table: Table, options: Options, watcher: Watcher) -> LabelForestModel:
    given = given_thresholds(options.threshold, options.top_k)
    recipe = Recipe(LABEL_ENTROPY, min_leaf=default_min_leaf(table))
    bagged = bag(table, recipe, options, watcher.progress, default_columns(table))
    model = LabelForestModel(
        schema=table.schema,
        training=training_record("ml-forest", table, options, []),
        forest=bagged.forest,
        columns_drawn=bagged.columns_drawn,
    )
    rows = _scored_rows(bagged, options.random_state)
    f1 = None
    if given is None:
        tally = ScoreTally(len(model.classes), per_label=options.threshold == "per-label")
        for part, scores in _out_of_bag(model, bagged, rows, options.n_jobs):
            tally.add(scores, table.label_sets[part], table.row_weights[part])
        given, f1 = tally.fitted("out-of-bag")
    model = replace(model, thresholds=given)
    if not len(rows):
        return model
    if f1 is None or given.by_label:
        f1 = _micro_f1(model, bagged, rows, options.n_jobs)
    return replace(model, out_of_bag=OutOfBagF1(min(1.0, f1), len(rows)))


def default_min_leaf(table: Table) -> float:
    """A leaf of a few rows scores labels more steadily than a leaf of one, where the rows can be spared."""
    rows = min(3, int(math.log10(table.n_rows)))
    # Weights are counts of rows, unless they are too small to be.
    return rows * min(1.0, float(table.row_weights.mean())) if rows > 1 else 0.0


def default_columns(table: Table) -> int:
    """The square root, or more where columns are few or labels many: each label has columns of its own."""
    n_columns, n_labels = len(table.schema.columns), len(table.schema.target.classes)
    return max(1, math.isqrt(n_columns), min(6, (n_columns + 1) // 2), min(n_labels, n_columns // 10))


def _scored_rows(bagged: Bagged, seed: int) -> np.ndarray:
    """Those that some tree left out, or a sample of them."""
    rows = np.flatnonzero(np.unpackbits(np.bitwise_or.reduce(bagged.left_out), count=bagged.table.n_rows))
    if len(rows) <= _MOST_ROWS_SCORED:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, _MOST_ROWS_SCORED, replace=False))


def _out_of_bag(
    model: LabelForestModel, bagged: Bagged, rows: np.ndarray, n_jobs: int | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Runs of rows, with their final scores."""
    step = _SCORES_IN_A_BATCH // len(model.classes) + 1
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        yield part, model.hierarchy.raised(bagged.out_of_bag(part, n_jobs))


def _micro_f1(model: LabelForestModel, bagged: Bagged, rows: np.ndarray, n_jobs: int | None) -> float:
    right = total = 0.0
    for part, scores in _out_of_bag(model, bagged, rows, n_jobs):
        said, truth, weights = (
            model.sets_of(scores),
            bagged.table.label_sets[part],
            bagged.table.row_weights[part],
        )
        right += (weights @ (said * truth)).sum()
        total += (weights @ (said + truth)).sum()
    return float(2 * right / total) if total else 0.0
