"""The features that a tagger knows, and their TF-IDF values in a text."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from glasswood.jit import kernel
from glasswood.models.tagging.keys import Bags, KeyIndex
from glasswood.models.tagging.rows import Rows, entries, found_rows, rows_of
from glasswood.models.tagging.tokens import GROUP_BITS, N_GROUPS, STEM

_DAMPED = (1 + np.log(np.maximum(1, np.arange(256)))).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Lexicon:
    index: KeyIndex
    groups: np.ndarray
    """Each feature's group."""
    rarities: np.ndarray
    """Each feature's inverse document frequency."""
    lengths: tuple[float, ...]
    """The length to which each group's part of a text's vector is scaled. 0 leaves the group out."""

    def __len__(self) -> int:
        return len(self.rarities)

    def features(self, bags: Bags) -> csr_array:
        numbers = self.index.find(bags.keys)
        return self.weighed(found_rows(bags.indptr, numbers, bags.counts.astype(np.float32), len(self)))

    def has_words(self, features: csr_array, parts: csr_array) -> np.ndarray:
        """Whether each text holds a known word or stem, or part of a name. Known letters are too little."""
        running = np.append(0, np.cumsum(self.groups[features.indices] <= STEM))
        return (np.diff(running[features.indptr]) > 0) | (np.diff(parts.indptr) > 0)

    def weighed(self, counts: csr_array) -> csr_array:
        """Turn a float32 matrix of counts into features, in place."""
        lengths = np.array(self.lengths, np.float32)
        _weigh(rows_of(counts), _DAMPED, self.rarities, self.groups, lengths, np.empty(N_GROUPS, np.float32))
        return counts


def groups_of(keys: np.ndarray) -> np.ndarray:
    return (keys & GROUP_BITS).astype(np.uint8)


def group_bits(lengths: tuple[float, ...]) -> int:
    """The groups that the tokeniser has to find."""
    return sum(1 << group for group, length in enumerate(lengths) if length)


@kernel
def _weigh(
    rows: Rows,
    damped: np.ndarray,
    rarities: np.ndarray,
    groups: np.ndarray,
    lengths: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in range(len(rows.indptr) - 1):
        sums[:] = 1e-12
        for entry in entries(rows, row):
            feature = rows.indices[entry]
            rows.data[entry] = value = damped[np.uint8(rows.data[entry])] * rarities[feature]
            sums[groups[feature]] += value * value
        for group in range(N_GROUPS):
            sums[group] = lengths[group] / np.sqrt(sums[group])
        for entry in entries(rows, row):
            rows.data[entry] *= sums[groups[rows.indices[entry]]]
