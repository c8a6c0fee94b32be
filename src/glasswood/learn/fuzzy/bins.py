"""Crisp discretisation: a column's thresholds by equal width, equal frequency or MDL."""

import numpy as np

from glasswood.data.schema import wide_keys
from glasswood.data.table import Table
from glasswood.learn.fuzzy.cuts import SortedColumn, by_class, equal_frequency
from glasswood.learn.trees.grower.thresholds import MIDPOINT_DIGITS, thresholds_between
from glasswood.models.scales import amounts

METHODS = ("equal-width", "equal-frequency", "mdl")


def thresholds_of(table: Table, index: int, method: str, n_bins: int) -> np.ndarray:
    """Ascending keys; a key on a threshold is in the bin below. MDL finds its own number of bins."""
    if method == "equal-width":
        return _equal_widths(table, index, n_bins)
    rows = SortedColumn.of(table, index)
    if not len(rows.gaps):
        return np.zeros(0)
    cuts = by_class(rows, None, mdl=True) if method == "mdl" else equal_frequency(rows, n_bins)
    return thresholds_at(table, index, rows, cuts)


def thresholds_at(table: Table, index: int, rows: SortedColumn, cuts: np.ndarray) -> np.ndarray:
    below, above = rows.values[cuts - 1], rows.values[cuts]
    return thresholds_between(table.schema.columns, np.full(len(cuts), index), below, above, MIDPOINT_DIGITS)


def _equal_widths(table: Table, index: int, n_bins: int) -> np.ndarray:
    column, keys = table.schema.columns[index], table.column(index)
    keys = keys[np.isfinite(keys)]
    if not len(keys):
        return np.zeros(0)
    ends = np.array([keys.min(), keys.max()])
    (low, high), shares = amounts(column, ends), np.arange(1, n_bins) / n_bins
    # Fifteen digits turn 0.30000000000000004 into the 0.3 that was meant.
    edges = np.array([float(f"{edge:.15g}") for edge in low * (1 - shares) + high * shares])
    if column.wide:
        edges = wide_keys(edges.astype(np.int64))
    elif column.kind == "date":
        edges = np.floor(edges)
    return (
        np.unique(edges.clip(ends[0], np.nextafter(ends[1], -np.inf))) if ends[0] < ends[1] else np.zeros(0)
    )
