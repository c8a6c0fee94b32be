"""Thresholds that give the best F1 on scores that the model did not learn from.

Scores are counted on a fixed grid, so any number of batches takes the same memory and nothing is sorted.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from glasswood.data.labels.given import entry_rows
from glasswood.data.table import Table
from glasswood.evaluate.folds import inner_folds
from glasswood.models.multilabel.base import LabelModel
from glasswood.models.multilabel.thresholds import Source, Thresholds

_GRID = np.concatenate([np.arange(1, 20) / 2000, np.arange(5, 50) / 500, np.arange(10, 100) / 100])
"""Short numbers, closer together near 0, where the scores of rare labels lie."""
_REACH = np.exp(-0.5 * np.square(np.subtract.outer(*[np.sqrt(_GRID)] * 2) / 0.025))
_SMOOTHING = _REACH / _REACH.sum(axis=0)
_NEARLY_BEST = 0.98
_LEAST_ROWS_FOR_OWN_THRESHOLD = 10
_FOLDS = 3
_ENOUGH_HELD_OUT = 1000
"""Uses of labels. No more folds are fitted once so many have been scored."""


class ScoreTally:
    """Add batches of final scores with their truth, then ask for the thresholds."""

    def __init__(self, n_labels: int, *, per_label: bool = False) -> None:
        size = len(_GRID) + 1
        # Each pair is the weight of the scores in each step of the grid, and how much of that is right.
        self._all, self._best = np.zeros((2, size)), np.zeros((2, size))
        self._by_label = np.zeros((2, n_labels * size)) if per_label else None
        self._carried = np.zeros(n_labels)
        self._weight, self._n_rows = 0.0, 0

    def add(self, scores: Any, truth: Any, weights: np.ndarray | None = None) -> None:
        """Both are rows by labels, dense or CSR, from 0 to 1.

        A row may stand for a group with one set of scores, as at a leaf: its weight is then the group's, and
        its truth is the share of the group that carries each label.
        """
        weights = np.ones(scores.shape[0]) if weights is None else weights
        if isinstance(scores, np.ndarray):
            rows, labels = np.nonzero(scores > 0)
            values = scores[rows, labels]
        else:
            kept = scores.data > 0
            rows, labels, values = entry_rows(scores)[kept], scores.indices[kept], scores.data[kept]
        self._carried += weights @ truth
        self._weight, self._n_rows = self._weight + weights.sum(), self._n_rows + len(weights)
        if not len(rows):
            return
        steps = np.searchsorted(_GRID, values, side="right")
        amounts = weights[rows], weights[rows] * truth[rows, labels]
        best = _first_maxima(rows, values)
        for side, amount in enumerate(amounts):
            self._all[side] += np.bincount(steps, amount, len(_GRID) + 1)
            self._best[side] += np.bincount(steps[best], amount[best], len(_GRID) + 1)
            if self._by_label is not None:
                np.add.at(self._by_label[side], labels * (len(_GRID) + 1) + steps, amount)

    def fitted(self, source: Source) -> tuple[Thresholds, float]:
        """The thresholds, and the micro F1 that the shared one has on these scores."""
        carried = self._carried.sum()
        if not carried:
            return Thresholds(), 0.0
        plain = _f1(_from_each_step(self._all), carried)
        forced = _f1(_from_each_step(self._all - self._best) + self._best.sum(axis=1, keepdims=True), carried)
        at_least_one = bool(forced.max() > plain.max() + 1e-9)
        curve = forced if at_least_one else plain
        step = int(_steady_peak(curve))
        by_label: tuple[float, ...] = ()
        if self._by_label is not None:
            counts = self._by_label.reshape(2, len(self._carried), -1)
            curves = _f1(_from_each_step(counts), self._carried[:, None])
            is_common = self._carried >= _LEAST_ROWS_FOR_OWN_THRESHOLD * self._weight / self._n_rows
            steps = np.where(is_common & curves.any(axis=1), _steady_peak(curves), step)
            by_label = tuple(_GRID[steps].tolist())
        return Thresholds(float(_GRID[step]), by_label, at_least_one, fitted_on=source), float(curve[step])


def _first_maxima(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The entry with each row's best value. The rows are in order."""
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    maxima = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(rows)))
    best = np.flatnonzero(values == maxima)
    return best[np.diff(rows[best], prepend=-1) > 0]


def _from_each_step(counts: np.ndarray) -> np.ndarray:
    """What each threshold of the grid lets through."""
    return np.cumsum(counts[..., :0:-1], axis=-1)[..., ::-1]


def _f1(passed: np.ndarray, carried: Any) -> np.ndarray:
    return 2 * passed[1] / np.maximum(passed[0] + carried, np.finfo(float).tiny)


def _steady_peak(curves: np.ndarray) -> np.ndarray:
    """Of the nearly best steps, the one whose neighbours do best: a lone spike is luck. Ties go to 0.5."""
    merit = curves @ _SMOOTHING - 1e-9 * np.abs(_GRID - 0.5)
    return np.where(curves >= _NEARLY_BEST * curves.max(axis=-1, keepdims=True), merit, -1).argmax(axis=-1)


def held_out_thresholds(
    fit: Callable[[Table], LabelModel], table: Table, seed: int, *, per_label: bool, n_jobs: int | None = None
) -> Thresholds:
    """Thresholds from the scores of models that `fit` makes on inner folds."""
    tally, n_scored = ScoreTally(len(table.schema.target.classes), per_label=per_label), 0
    for training_rows, held_rows in inner_folds(table, _FOLDS, seed) if table.n_rows >= 2 * _FOLDS else ():
        for part, scores in fit(table.take(training_rows)).batches(table.take(held_rows), n_jobs):
            tally.add(scores, part.label_sets, part.weights)
            n_scored += part.label_sets.nnz
        if n_scored >= _ENOUGH_HELD_OUT and not per_label:
            break
    return tally.fitted("held-out")[0]
