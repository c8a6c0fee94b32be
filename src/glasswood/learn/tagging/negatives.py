"""Which documents a block of tags trains on: all, unless documents times tags would take hours."""

import numpy as np
from scipy.sparse import csr_array

_ENTRIES_FOR_ALL_BLOCKS = 2e9
"""In one epoch. It takes a few seconds."""
_MOST_ENTRIES_A_BLOCK = 20e6
_ENTRIES_FOR_NEGATIVES = 1e9
_LEAST_NEGATIVES = 1500


class Sampler:
    def __init__(self, features: csr_array, is_seen: np.ndarray, n_blocks: int, seed: int) -> None:
        self._is_seen, self._seen, self._seed = is_seen, np.flatnonzero(is_seen), seed
        self.takes_all = n_blocks * features.nnz <= _ENTRIES_FOR_ALL_BLOCKS
        if not self.takes_all:
            length = features.nnz / features.shape[0]
            self._n_negatives = max(_LEAST_NEGATIVES, int(_ENTRIES_FOR_NEGATIVES / n_blocks / length))
            self._most = max(2 * _LEAST_NEGATIVES, int(_MOST_ENTRIES_A_BLOCK / length))
            present = np.ones(features.nnz, bool), features.indices, features.indptr
            self._holders = csr_array(present, features.shape).tocsc()

    def documents(
        self, positives: np.ndarray, used: np.ndarray, together: np.ndarray, block: int
    ) -> np.ndarray:
        """The positives, documents that share their most telling features, and some at random.

        `together` counts each of the `used` features with each tag of the block.
        """
        if self.takes_all:
            return self._seen
        random, half = np.random.default_rng([self._seed, block]), max(self._n_negatives, len(positives)) // 2
        counts, starts = np.einsum("ij->i", together), self._holders.indptr
        frequencies = starts[used + 1] - starts[used]
        telling = np.flatnonzero((counts > 1) & (frequencies <= half / 4))
        telling = telling[np.argsort(-counts[telling] / np.sqrt(frequencies[telling]), kind="stable")]
        telling = telling[np.cumsum(frequencies[telling] - counts[telling]) <= half]
        is_taken = np.zeros(len(self._is_seen), bool)
        for rows in (positives, self._holders[:, used[telling]].indices, random.choice(self._seen, half)):
            is_taken[rows] = True
        taken = np.flatnonzero(is_taken & self._is_seen)
        # Only a block of common tags is so large, and those can spare positives.
        return taken if len(taken) <= self._most else np.sort(random.choice(taken, self._most, replace=False))
