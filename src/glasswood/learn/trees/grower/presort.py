"""Lays a table out for growth, once, however many trees are then grown on samples of it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from glasswood.data.table import Table
from glasswood.errors import DataError
from glasswood.jit import inlined, kernel, subroutine
from glasswood.learn.trees.grower.state import (
    BLANK_RANK,
    COLUMN,
    POSITION,
    RANK_SHIFT,
    Layout,
    Rows,
    sort_in_place,
    sortable,
)
from glasswood.models.tree import runs
from glasswood.threads import map_in_threads, thread_count

MAX_ROWS = 2**31 - 1
MAX_CLASSES = 2**16 - 1
MAX_TARGET = 1e100
_MOST_COUNTED_VALUES = 40
_ROWS_FOR_EACH_COUNTED_VALUE = 24
_HASH_BITS = 10
_LISTED_SHARE_OF_FULL_ROWS = 0.7


@dataclass(frozen=True)
class Presorted:
    table: Table
    layout: Layout
    rows: Rows
    """Growth reorders these, so a `Presorted` serves one tree; `sample` makes another."""

    def sample(self, rows: np.ndarray, weights: np.ndarray | None = None) -> Presorted:
        """Some rows, given in ascending order, without sorting again."""
        position = np.full(self.table.n_rows, POSITION, np.uint32)
        position[rows] = np.arange(len(rows), dtype=np.uint32)
        entries = np.empty((len(self.rows.entries), len(rows) + 1), np.uint64)
        _keep_entries(self.rows.entries, position, entries)
        weights = self.rows.weight[rows] if weights is None else weights
        return replace(self, rows=Rows(entries, rows.astype(np.uint32), weights))


def presort(table: Table, n_jobs: int | None) -> Presorted:
    _check_limits(table)
    columns = np.zeros(len(table.schema.columns), COLUMN)
    columns["slot"] = -1
    if table.is_sparse:
        entries, (row_start, row_bins, bin_key) = (
            np.empty((0, table.n_rows), np.uint64),
            _bin_sparse(table, columns),
        )
    else:
        entries, row_start, row_bins, bin_key = _lay_out_dense(table, columns, n_jobs)
    is_classification = table.schema.target.is_classification
    n_bins = np.diff(columns["first_bin"], append=len(bin_key))
    layout = Layout(
        columns,
        np.flatnonzero(columns["slot"] >= 0),
        row_start,
        row_bins,
        np.repeat(np.arange(len(columns), dtype=np.uint32), n_bins),
        bin_key,
        np.array(table.targets if is_classification else (), np.uint16),
        np.array(() if is_classification else table.targets, np.float64),
        np.zeros(1),
    )
    return Presorted(
        table, layout, Rows(entries, np.arange(table.n_rows, dtype=np.uint32), table.row_weights.copy())
    )


def _check_limits(table: Table) -> None:
    target = table.schema.target
    if table.n_rows > MAX_ROWS:
        raise DataError(f"A tree learns from at most {MAX_ROWS:,} rows. Train on a sample.")
    if len(target.classes) > MAX_CLASSES:
        raise DataError(
            f"{target.name!r} has {len(target.classes):,} classes and the limit is {MAX_CLASSES:,}. "
            "Choose another target, or --task regression if it is a number."
        )
    if not target.is_classification and np.abs(table.targets).max() > MAX_TARGET:
        raise DataError(
            f"{target.name!r} has values beyond ±{MAX_TARGET:g}, whose squares overflow. Rescale it."
        )
    if not target.is_classification and 0 < np.ptp(table.targets) < 1 / MAX_TARGET:
        raise DataError(
            f"{target.name!r} varies by under {1 / MAX_TARGET:g}, whose square vanishes. Rescale it."
        )


def _lay_out_dense(table: Table, columns: np.ndarray, n_jobs: int | None) -> tuple[np.ndarray, ...]:
    n_rows, n_columns = table.n_rows, len(columns)
    threads = thread_count(n_jobs, n_rows * n_columns)
    columns["unordered"] = [column.is_unordered for column in table.schema.columns]
    columns["n_values"] = [len(column.categories) for column in table.schema.columns]
    # The keys turn into bins or entries where they lie, so the table is copied only once.
    keys = np.empty((n_columns, n_rows))
    words = keys.view(np.uint64)
    step = -(-n_rows // threads)
    map_in_threads(
        lambda start: table.copy_transposed(keys, start, start + step), range(0, n_rows, step), threads
    )

    few = min(_MOST_COUNTED_VALUES, max(4, n_rows // _ROWS_FOR_EACH_COUNTED_VALUE))
    room = np.where(columns["unordered"], columns["n_values"] + 1, few)
    first_key = np.cumsum(room) - room
    found_keys, counts = np.empty(room.sum()), np.zeros(room.sum(), np.int64)
    n_bins = np.zeros(n_columns, np.int64)

    def code(first: int) -> None:
        scratch = (
            np.empty(n_rows, np.uint8),
            np.empty(1 << _HASH_BITS, np.int16),
            np.empty((2, few), np.uint64),
        )
        _code_columns(words, columns, first, threads, first_key, found_keys, counts, n_bins, *scratch)

    map_in_threads(code, range(threads), threads)
    counted, sorted_columns = np.flatnonzero(n_bins), np.flatnonzero(n_bins == 0)
    columns["first_bin"] = np.cumsum(n_bins) - n_bins
    n_listed = n_rows * len(counted) - counts[first_key[counted] + columns["common_bin"][counted]].sum()
    columns["common_bin"] += columns["first_bin"]
    left_out = columns["common_bin"][counted]
    if n_listed > _LISTED_SHARE_OF_FULL_ROWS * n_rows * len(counted):
        # Rows of equal length are worth their extra cells, since the processor then knows where each ends.
        n_listed, left_out[:] = n_rows * len(counted), -1
    row_start, row_bins = np.zeros(n_rows + 1, np.uint64), np.empty(n_listed + 1, np.uint32)
    if len(counted):
        _list_bins(words, counted, columns["first_bin"][counted], left_out, row_start, row_bins)

    columns["slot"][sorted_columns] = np.arange(len(sorted_columns))
    for slot, column in enumerate(sorted_columns.tolist()):
        if slot != column:
            words[slot] = words[column]
    entries = words[: len(sorted_columns)]
    if 2 * len(entries) < n_columns:
        entries = entries.copy()
    columns["n_values"][sorted_columns] = map_in_threads(_sort_column, entries, threads)
    return entries, row_start, row_bins, found_keys[runs(first_key, n_bins)]


def _sort_column(words: np.ndarray) -> int:
    """Turn keys into entries, and count the distinct keys.

    NumPy sorts plain integers much faster than it finds an order, so each key lends its low bits to its row.
    """
    row_mask = np.uint64((1 << len(words).bit_length()) - 1)
    low_bits = np.empty(len(words), np.uint32)
    _pack(words, row_mask, low_bits)
    words.sort()
    return _rank(words, row_mask, low_bits)


@kernel
def _pack(words: np.ndarray, row_mask: np.uint64, low_bits: np.ndarray) -> None:
    for row in range(len(words)):
        word = sortable(np.uint64(words[row]).view(np.float64))
        low_bits[row] = word & row_mask
        words[row] = (word & ~row_mask) | np.uint64(row)


@kernel
def _rank(words: np.ndarray, row_mask: np.uint64, low_bits: np.ndarray) -> int:
    n_known = len(words)
    while n_known and words[n_known - 1] >= ~row_mask:
        n_known -= 1
        words[n_known] = (BLANK_RANK << RANK_SHIFT) | (words[n_known] & row_mask)
    rank, start = np.uint64(0), np.uint64(0)
    one = np.uint64(1)
    while start < n_known:
        stop = start + one
        while stop < n_known and words[stop] ^ words[start] <= row_mask:
            stop += one
        if stop == start + one:
            words[start] = (rank << RANK_SHIFT) | (words[start] & row_mask)
        else:
            rank = _rank_near_ties(words[start:stop], row_mask, low_bits, rank)
        rank += one
        start = stop
    return int(rank)


@inlined
def _rank_near_ties(
    words: np.ndarray, row_mask: np.uint64, low_bits: np.ndarray, rank: np.uint64
) -> np.uint64:
    """Rank keys that differ in their low bits at most, and return the last rank given."""
    in_order, previous = True, np.uint64(0)
    for item in range(len(words)):
        row = words[item] & row_mask
        word = (np.uint64(low_bits[row]) << RANK_SHIFT) | row
        in_order &= word >= previous
        words[item] = previous = word
    if not in_order:
        sort_in_place(words)
    previous = words[0]
    for item in range(len(words)):
        word = words[item]
        rank += np.uint64(word ^ previous > POSITION)
        words[item] = (rank << RANK_SHIFT) | (word & POSITION)
        previous = word
    return rank


@kernel
def _code_columns(
    words: np.ndarray,
    columns: np.ndarray,
    first: int,
    step: int,
    first_key: np.ndarray,
    found_keys: np.ndarray,
    counts: np.ndarray,
    n_bins: np.ndarray,
    codes: np.ndarray,
    hashed: np.ndarray,
    distinct: np.ndarray,
) -> None:
    """Replace the keys of each column that is to be counted with bins, numbered from 0 within the column."""
    for index in range(first, len(columns), step):
        column, own_words = columns[index], words[index]
        own_keys, own_counts = found_keys[first_key[index] :], counts[first_key[index] :]
        if column.unordered:
            n_bins[index] = column.n_values + 1
            for category in range(column.n_values):
                own_keys[category] = category
            own_keys[column.n_values] = np.nan
            for row in range(len(own_words)):
                key = np.uint64(own_words[row]).view(np.float64)
                own_words[row] = np.int64(key if key >= 0 else column.n_values)
        else:
            n_bins[index] = column.n_values = _code_few_values(own_words, own_keys, codes, hashed, distinct)
        if n_bins[index]:
            for row in range(len(own_words)):
                own_counts[own_words[row]] += 1
            for code in range(n_bins[index]):
                if own_counts[code] > own_counts[column.common_bin]:
                    column.common_bin = code


@subroutine
def _code_few_values(
    words: np.ndarray, keys: np.ndarray, codes: np.ndarray, hashed: np.ndarray, distinct: np.ndarray
) -> int:
    """The number of distinct keys, or 0, with nothing changed, if `distinct` cannot hold them."""
    as_met, ascending = distinct[0], distinct[1]
    for place in range(len(hashed)):
        hashed[place] = -1
    n_distinct = 0
    for row in range(len(words)):
        word = words[row]
        at = ((word ^ (word >> np.uint64(29))) * np.uint64(0x9E37_79B9_7F4A_7C15)) >> np.uint64(
            64 - _HASH_BITS
        )
        while hashed[at] >= 0 and as_met[np.uint8(hashed[at])] != word:
            at = (at + np.uint64(1)) & np.uint64(len(hashed) - 1)
        if hashed[at] < 0:
            if n_distinct == len(as_met):
                return 0
            hashed[at], as_met[n_distinct] = n_distinct, word
            ascending[n_distinct] = sortable(np.uint64(word).view(np.float64))
            n_distinct += 1
        codes[row] = hashed[at]
    sort_in_place(ascending[:n_distinct])
    for code in range(n_distinct):
        key = np.uint64(as_met[code]).view(np.float64)
        word, place = sortable(key), 0
        # Both zeros, and every NaN, take the first of their places.
        while ascending[place] != word:
            place += 1
        keys[place], as_met[code] = key, place
    for place in range(1, n_distinct):
        if ascending[place] == ascending[place - 1]:
            keys[place] = keys[place - 1]
    for row in range(len(words)):
        words[row] = as_met[codes[row]]
    return n_distinct


@kernel
def _list_bins(
    codes: np.ndarray,
    counted: np.ndarray,
    first_bin: np.ndarray,
    left_out: np.ndarray,
    row_start: np.ndarray,
    row_bins: np.ndarray,
) -> None:
    n_listed = np.uint64(0)
    for row in range(codes.shape[1]):
        for place in range(len(counted)):
            listed = first_bin[place] + np.int64(codes[np.uint64(counted[place]), row])
            row_bins[n_listed] = listed
            n_listed += np.uint64(listed != left_out[place])
        row_start[row + 1] = n_listed


def _bin_sparse(table: Table, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every sparse column is counted, with zero as the bin that rows leave out."""
    assert not isinstance(table.keys, list | np.ndarray)
    matrix = table.keys.copy()
    matrix.eliminate_zeros()
    values, value_of_cell = np.unique(np.concatenate((matrix.data, [0.0])), return_inverse=True)
    zeros = np.arange(len(columns)) * len(values) + value_of_cell[-1]
    cells = matrix.indices.astype(np.int64) * len(values) + value_of_cell[:-1]
    bins, bin_of_cell = np.unique(np.concatenate((cells, zeros)), return_inverse=True)
    columns["common_bin"] = bin_of_cell[len(cells) :]
    columns["first_bin"] = np.searchsorted(bins, np.arange(len(columns)) * len(values))
    columns["n_values"] = np.diff(columns["first_bin"], append=len(bins))
    return (
        matrix.indptr.astype(np.uint64),
        bin_of_cell[: len(cells)].astype(np.uint32),
        values[bins % len(values)],
    )


@kernel
def _keep_entries(entries: np.ndarray, position: np.ndarray, kept: np.ndarray) -> None:
    for slot in range(len(entries)):
        source, out = entries[slot], kept[slot]
        n_kept = np.uint64(0)
        for item in range(len(position)):
            moved = np.uint64(position[source[item] & POSITION])
            out[n_kept] = (source[item] & ~POSITION) | moved
            n_kept += np.uint64(moved != POSITION)
