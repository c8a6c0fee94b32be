"""Chooses how each column is measured, and says where that is not plain standardising."""

import numpy as np

from glasswood.data.origin import counted, quoted
from glasswood.data.schema import Column
from glasswood.data.table import Table
from glasswood.models.clusters.space import Measure, Space
from glasswood.models.scales import amounts

MOST_CATEGORIES = 30
_TAIL = 0.02
_RANGES_TO_A_FENCE = 3
_WILD_INFLATION = 5
"""Far values are reined in only if they would multiply the standard deviation by this."""
_STRONG_SKEW, _SLIGHT_SKEW = 3.0, 1.0


def measured(table: Table, notes: list[str]) -> Space:
    """A space of the columns that vary."""
    measures = []
    for index, keys in enumerate(table.block(range(len(table.schema.columns))).T):
        column, known = table.schema.columns[index], keys[~np.isnan(keys)]
        if column.kind != "text" and len(known) and known.min() < known.max():
            measure = _of_categories if column.is_unordered else _of_numbers
            measures.append(measure(index, column, known, notes))
    return Space(tuple(measures))


def _of_categories(index: int, column: Column, keys: np.ndarray, notes: list[str]) -> Measure:
    counts = np.bincount(keys.astype(np.intp))
    commonest = np.argsort(-counts, kind="stable")[: min(MOST_CATEGORIES, np.count_nonzero(counts))]
    if np.count_nonzero(counts) > MOST_CATEGORIES:
        notes.append(
            f"Beyond the {MOST_CATEGORIES} commonest, the categories of {quoted(column.name)} count as one."
        )
    return Measure(index, tuple(sorted(commonest.tolist())))


def _of_numbers(index: int, column: Column, keys: np.ndarray, notes: list[str]) -> Measure:
    values, name = amounts(column, keys), quoted(column.name)
    low = high = None
    if (infinite := np.isinf(values)).any():
        finite = values[~infinite]
        has_range = len(finite) and finite.min() < finite.max()
        low, high = (float(finite.min()), float(finite.max())) if has_range else (-1e300, 1e300)
        values = values.clip(low, high)
    # Squares of 1e308 would overflow, and those of 1e-300 vanish.
    size = float(np.abs(values).max())
    shrunk = values / size
    if column.kind == "numeric" and shrunk.min() > 0 and _skew(shrunk) > _STRONG_SKEW:
        logs = np.log(values)
        if abs(_skew(logs)) < _SLIGHT_SKEW and logs.std():
            notes.append(f"{name} is strongly skewed, so distances use its logarithm.")
            return Measure(index, (), float(logs.mean()), float(logs.std()), float(values.min()), high, True)
    if (reined := _reined_in(shrunk)) is not None:
        count = int(np.count_nonzero(reined != shrunk))
        notes.append(
            f"In {name}, {counted(count, 'value')} lay so far out that distances use a nearer bound."
        )
        shrunk, low, high = reined, float(reined.min() * size), float(reined.max() * size)
    return Measure(index, (), float(shrunk.mean() * size), float(shrunk.std() * size) or 1.0, low, high)


def _skew(values: np.ndarray) -> float:
    around = values - values.mean()
    squares = around * around
    return float((squares * around).mean() / (squares.mean() ** 1.5 or 1))


def _reined_in(values: np.ndarray) -> np.ndarray | None:
    """None unless a few values, such as a 999999 for "unknown", would flatten the rest of the column."""
    tail = max(1, int(_TAIL * len(values)))
    if len(values) < 20:
        return None
    low, high = np.sort(values)[[tail, -1 - tail]]
    reined = values.clip(low - _RANGES_TO_A_FENCE * (high - low), high + _RANGES_TO_A_FENCE * (high - low))
    return reined if 0 < _WILD_INFLATION * reined.std() < values.std() else None
