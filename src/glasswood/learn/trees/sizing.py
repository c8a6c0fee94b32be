"""The folds that choose a tree's size, and the choice."""

from numbers import Integral

import numpy as np

from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.evaluate.folds import inner_folds
from glasswood.learn.options import Options, Splits
from glasswood.learn.trees.grower.presort import Presorted

DEFAULT_FOLDS = 5
FEWEST_ROWS = 20
"""With fewer rows than this, held-out errors say nothing about size."""
ROWS_FOR_ONE_FOLD = 100_000
"""From here on one held-out fifth measures each size closely enough."""


def sizing_splits(table: Table, options: Options) -> Splits:
    """Training and held-out positions. There are none when the rows are too few."""
    if options.cv is None:
        if table.n_rows < FEWEST_ROWS:
            return []
        splits = inner_folds(table, DEFAULT_FOLDS, options.random_state)
        return splits[:1] if table.n_rows >= ROWS_FOR_ONE_FOLD and not table.divide else splits
    if isinstance(options.cv, Integral | int):
        if options.cv < 2:
            raise OptionError(f"cv must be 2 folds or more, not {options.cv}.")
        given: Splits = inner_folds(table, min(int(options.cv), table.n_rows), options.random_state)
    else:
        given = options.cv(table) if callable(options.cv) else options.cv
    return [(training, held_out) for training, held_out in given if len(training) and len(held_out)]


def training_part(data: Presorted, positions: np.ndarray) -> Presorted:
    """Positions may come in any order, and more than once."""
    counts = np.bincount(positions, minlength=data.table.n_rows)
    rows = np.flatnonzero(counts)
    return data.sample(rows, data.rows.weight[rows] * counts[rows])


def mean_and_error(losses: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean loss of each candidate (column) over the folds (rows), and its standard error."""
    mean = losses.sum(axis=0) / weights.sum()
    if len(weights) < 2:
        return mean, np.zeros(len(mean))
    return mean, (losses / weights[:, None]).std(axis=0, ddof=1) / np.sqrt(len(weights))


def simplest_near_best(mean: np.ndarray, error: np.ndarray, errors_allowed: float) -> int:
    """The first candidate within so many standard errors of the best, where simpler ones come first."""
    rounding = 1e-9 * abs(mean[0])
    best = np.argmax(mean <= mean.min() + rounding)
    return int(np.argmax(mean <= mean[best] + errors_allowed * error[best] + rounding))
