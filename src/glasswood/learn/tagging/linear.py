"""A sparse linear scorer: one support vector machine a tag, trained sixteen tags at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from glasswood.learn.tagging.descent import count_positives, descend, gather
from glasswood.models.tagging.lanes import WIDTH
from glasswood.models.tagging.rows import Rows, rows_of
from glasswood.models.tagging.scorers import NO_EVIDENCE, LinearScorer
from glasswood.threads import map_in_threads, thread_count

SMALLEST_WEIGHT = 0.02
MOST_WEIGHTS = 20_000_000

_COST = 1.0
_LEAST_SCALE = 0.05
_ENTRIES_FOR_ALL_BLOCKS = 4e9
"""Past this much work in one epoch, a block sees a choice of the documents that lack its tags."""
_LEAST_NEGATIVES = 4000


def lanes(n_rows: int) -> np.ndarray:
    """Zeros, with each row in one cache line."""
    padded = np.zeros((n_rows + 1) * WIDTH, np.float32)
    start = -padded.ctypes.data % (4 * WIDTH) // 4
    return padded[start : start + n_rows * WIDTH].reshape(n_rows, WIDTH)


def solved(
    rows: Rows, signs: np.ndarray, offsets: np.ndarray, scales: np.ndarray, epochs: int, seed: int
) -> np.ndarray:
    """The weights, as features by lanes."""
    weights, n_rows = lanes(len(scales)), len(signs)
    order = np.random.default_rng(seed).permutation(n_rows)
    descend(rows, signs, offsets, scales, _COST, epochs, order, lanes(n_rows), lanes(n_rows), weights)
    return weights


def scales_of(
    together: np.ndarray, with_feature: np.ndarray, with_tag: np.ndarray, n_rows: float
) -> np.ndarray:
    """Features by tags: a weight may move in step with how far their joint count is from chance."""
    expected = np.outer(with_feature, with_tag / n_rows)
    surprise = np.abs(together - expected) / np.sqrt(expected + 0.3)
    return _LEAST_SCALE + surprise / (2.2 * (with_tag + 1) ** 0.2)


@dataclass(frozen=True)
class _Problem:
    features: csr_array
    tags: csc_array
    frequencies: np.ndarray
    epochs: int
    seed: int
    n_negatives: int

    @cached_property
    def holders(self) -> csc_array:
        """The documents that hold each feature."""
        ones = np.ones(self.features.nnz, np.int8)
        return csr_array((ones, self.features.indices, self.features.indptr), self.features.shape).tocsc()

    def solve(self, block: np.ndarray) -> tuple[csc_array, np.ndarray]:
        """The weights and biases of some tags. Only features that occur with one of them are given any."""
        (n_rows, n_features), rows, own = self.features.shape, rows_of(self.features), self.tags[:, block]
        with_tag = np.pad(np.diff(own.indptr), (0, WIDTH - len(block))).astype(np.float32)
        positives = np.unique(own.indices).astype(np.int64)
        room = 1 + min(n_features, self._n_entries(positives))
        local, used, together = np.zeros(n_features, np.uint32), np.empty(room, np.int64), lanes(room)
        size = count_positives(rows, positives, _signs(own, positives), local, used, together)
        used, scales = used[1:size], lanes(size)
        scales[0] = _LEAST_SCALE
        scales[1:] = scales_of(together[1:size], self.frequencies[used], with_tag, n_rows)
        documents = self._documents(positives, used, together[1:size], int(block[0]))
        room = self._n_entries(documents) + len(documents) + 1
        kept = Rows(
            np.empty(len(documents) + 1, np.uint32), np.empty(room, np.uint32), np.empty(room, np.float32)
        )
        gather(rows, documents, local, kept)
        offsets = lanes(len(documents))
        offsets += NO_EVIDENCE
        weights = solved(kept, _signs(own, documents), offsets, scales, self.epochs, self.seed)[
            :, : len(block)
        ]
        return self._pruned(weights[1:], used), NO_EVIDENCE + weights[0]

    def _n_entries(self, documents: np.ndarray) -> int:
        return int((self.features.indptr[documents + 1] - self.features.indptr[documents]).sum())

    def _documents(
        self, positives: np.ndarray, used: np.ndarray, together: np.ndarray, salt: int
    ) -> np.ndarray:
        """All or, in a huge job, the positives, others with their most telling features, and a sample."""
        n_rows, wanted = self.features.shape[0], max(self.n_negatives, len(positives))
        if len(positives) + wanted >= n_rows:
            return np.arange(n_rows)
        counts, frequencies = together.max(axis=1), self.frequencies[used]
        telling = used[np.argsort(-(counts - 0.9) / np.sqrt(frequencies), kind="stable")]
        telling = telling[self.frequencies[telling] <= wanted / 8]
        telling = telling[np.cumsum(self.frequencies[telling]) <= wanted / 2 + len(positives)]
        sample = np.random.default_rng([self.seed, salt]).integers(n_rows, size=wanted // 2)
        return np.unique(np.concatenate([positives, self.holders[:, telling].indices, sample]))

    def _pruned(self, weights: np.ndarray, used: np.ndarray) -> csc_array:
        sizes, least = np.abs(weights), np.float32(SMALLEST_WEIGHT)
        allowed = MOST_WEIGHTS * weights.shape[1] // self.tags.shape[1]
        if len(large := sizes[sizes >= least]) > allowed:
            least = np.partition(large, -allowed)[-allowed]
        places, lane = np.nonzero(sizes >= least)
        # Half precision is what the file holds, so a loaded model is the same model.
        values = weights[places, lane].astype(np.float16).astype(np.float32)
        where = used[places].astype(np.int32), lane.astype(np.int32)
        return csc_array((values, where), (self.features.shape[1], weights.shape[1]))


def _signs(own: csc_array, documents: np.ndarray) -> np.ndarray:
    signs = lanes(len(documents))
    signs[:, : own.shape[1]] = -1
    signs[
        np.searchsorted(documents, own.indices), np.repeat(np.arange(own.shape[1]), np.diff(own.indptr))
    ] = 1
    return signs


def fit_linear(
    features: csr_array,
    tags: csr_array,
    epochs: int,
    seed: int,
    n_jobs: int | None,
    progress: Callable[[float], None],
) -> LinearScorer:
    by_tag = tags.tocsc()
    # Rare tags share blocks, which then involve few features.
    order = np.argsort(-np.diff(by_tag.indptr), kind="stable")
    blocks = np.split(order, range(WIDTH, len(order), WIDTH))
    work = len(blocks) * max(1, features.nnz)
    n_negatives = max(_LEAST_NEGATIVES, int(features.shape[0] * min(1, _ENTRIES_FOR_ALL_BLOCKS / work)))
    frequencies = np.bincount(features.indices, minlength=features.shape[1]).astype(np.float32)
    problem = _Problem(features, by_tag, frequencies, epochs, seed, n_negatives)

    def solve(place: int) -> tuple[csc_array, np.ndarray]:
        progress(place / len(blocks))
        return problem.solve(blocks[place])

    weights, biases = zip(*map_in_threads(solve, range(len(blocks)), thread_count(n_jobs, work)), strict=True)
    back = np.argsort(order)
    return LinearScorer(hstack(weights, format="csc")[:, back].tocsr(), np.concatenate(biases)[back])
