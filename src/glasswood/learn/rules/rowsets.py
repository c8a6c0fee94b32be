"""Sets of training rows as bits, which makes trying a rule without each of its conditions cheap."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from glasswood.data.table import Table
from glasswood.models.conditions import Condition

_WORD = 64
_WORDS_WORTH_A_LOOP = 100
_BYTES_CACHED = 1 << 27


class RowSets:
    """A set is an array of words. Rows are in order of class, and each class starts a new word."""

    def __init__(self, table: Table) -> None:
        self.n_classes = len(table.schema.target.classes)
        counts = np.bincount(table.targets, minlength=self.n_classes)
        n_words = counts // _WORD + 1
        self._first_word = np.cumsum(n_words) - n_words
        self._n_bits = int(n_words.sum()) * _WORD
        order = np.argsort(table.targets, kind="stable")
        self._bit = np.empty(table.n_rows, np.intp)
        self._bit[order] = np.arange(table.n_rows) + np.repeat(
            self._first_word * _WORD - np.cumsum(counts) + counts, counts
        )
        self._weights = None if table.weights is None else self._laid_out(table.weights).reshape(-1, _WORD)
        self._column = cache(lambda index: self._laid_out(table.column(index)))
        self.everyone = _packed(self._laid_out(np.ones(table.n_rows, bool)))
        self.meeting = lru_cache(_BYTES_CACHED // self.everyone.nbytes + 1)(self._meeting)

    def _laid_out(self, by_row: np.ndarray) -> np.ndarray:
        by_bit = np.zeros(self._n_bits, by_row.dtype)
        by_bit[self._bit] = by_row
        return by_bit

    def _meeting(self, condition: Condition) -> np.ndarray:
        return _packed(condition.holds(self._column(condition.column))) & self.everyone

    def covered(self, conditions: Sequence[Condition]) -> np.ndarray:
        return np.bitwise_and.reduce([self.everyone, *map(self.meeting, conditions)])

    def meeting_each(self, conditions: Sequence[Condition]) -> np.ndarray:
        return np.array([self.meeting(condition) for condition in conditions])

    def without_each(self, sets: np.ndarray) -> np.ndarray:
        """For each set, the rows that are in all the others; then the rows that are in them all."""
        common = _running_and(np.vstack([self.everyone, sets]))
        common[:-2] &= _running_and(sets[:0:-1].copy())[::-1]
        return common

    def class_weights(self, sets: np.ndarray) -> np.ndarray:
        """The weight of each class in a set, or in each of an array of sets."""
        if self._weights is None:
            return np.add.reduceat(np.bitwise_count(sets), self._first_word, axis=-1, dtype=np.int64).astype(
                float
            )
        filled = np.nonzero(sets)
        bits = np.unpackbits(sets[filled].view(np.uint8)).reshape(-1, _WORD)
        by_word = np.zeros(sets.shape)
        by_word[filled] = np.einsum("ij,ij->i", bits, self._weights[filled[-1]])
        return np.add.reduceat(by_word, self._first_word, axis=-1)


def _running_and(sets: np.ndarray) -> np.ndarray:
    """In place. NumPy's `accumulate` pays for each word and a loop for each set, so the shape chooses."""
    if sets.shape[1] < _WORDS_WORTH_A_LOOP:
        return np.bitwise_and.accumulate(sets, out=sets)
    for earlier, later in pairwise(sets):
        later &= earlier
    return sets


def _packed(marks: np.ndarray) -> np.ndarray:
    return np.packbits(marks).view(np.uint64)
