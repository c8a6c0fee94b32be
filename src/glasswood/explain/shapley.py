"""Shapley values by sampling orders of the columns (Štrumbelj and Kononenko, 2014).

A background row is turned into the given row one column at a time, and each column is credited with the
change in the answer. Every such walk sums exactly, so the mean does too. The orders are fixed, so a row gets
the same figures alone as in a table.
"""

import numpy as np

from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.models.model import Breakdown, Model

_MOST_WALKS = 64
_STEPS_A_ROW = 1024
_CELLS_A_BATCH = 1 << 22


def shapley_values(model: Model, table: Table) -> Breakdown:
    if model.background is None:
        raise OptionError(
            f"This model ({model.title}) gives no reasons of its own. A small tree can stand in for it: "
            "run glasswood show MODEL --summarise DATA."
        )
    used = np.array(model.used_columns, np.intp)
    background, rows = model.background[:, used], table.block(used)
    answers = np.zeros(table.n_rows, np.intp)
    if model.schema.target.is_classification:
        answers = model.decisions(table)
    n_pairs = int(np.clip(_STEPS_A_ROW // (2 * len(used) or 1), 1, _MOST_WALKS // 2))
    random = np.random.default_rng(0)
    starts = background[np.resize(random.permutation(len(background)), n_pairs)]
    base, by_column = np.zeros(table.n_rows), np.zeros((len(used), table.n_rows))
    for start in starts:
        order = random.permutation(len(used))
        # An order and its reverse cancel much of each other's error.
        for walk in (order, order[::-1]):
            along = _answers_along(model, used, start, rows, walk, answers)
            base += along[:, 0]
            by_column[walk] += np.diff(along, axis=1).T
    return Breakdown(base / (2 * n_pairs), by_column / (2 * n_pairs))


def _answers_along(
    model: Model, used: np.ndarray, start: np.ndarray, rows: np.ndarray, walk: np.ndarray, answers: np.ndarray
) -> np.ndarray:
    """Rows by steps. A step that changes no cell repeats the answer before it, so sparse rows cost little."""
    turn = np.argsort(walk)
    changes = np.ones((len(rows), len(walk) + 1), bool)
    changes[:, 1:] = ((rows != start) & ~(np.isnan(rows) & np.isnan(start)))[:, walk]
    row, step = np.nonzero(changes)
    found = np.empty(len(row))
    width = len(model.schema.columns)
    batch = _CELLS_A_BATCH // max(width, len(model.classes)) + 1
    for first in range(0, len(row), batch):
        part = slice(first, first + batch)
        keys = np.zeros((len(row[part]), width))
        keys[:, used] = np.where(turn < step[part, None], rows[row[part]], start)
        values = model.values(Table(model.schema, keys, len(keys)))
        found[part] = values[np.arange(len(keys)), answers[row[part]]]
    return found[np.cumsum(changes) - 1].reshape(changes.shape)
