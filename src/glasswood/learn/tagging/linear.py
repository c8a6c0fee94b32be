"""A sparse linear scorer: one support vector machine a tag, trained sixteen tags at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from glasswood.lanes import WIDTH
from glasswood.learn.tagging.columns import column_counts
from glasswood.learn.tagging.descent import count_positives, descend, gather
from glasswood.learn.tagging.negatives import Sampler
from glasswood.models.tagging.rows import Rows, rows_of
from glasswood.models.tagging.scorers import NO_EVIDENCE, LinearScorer
from glasswood.threads import map_in_threads, thread_count

SMALLEST_WEIGHT = 0.02

_MOST_WEIGHTS = 20_000_000
_COST = 1.0
_LEAST_SCALE = 0.05
_FEW_DOCUMENTS = 100
_MOST_THREADS_WHEN_HUGE = 4
"""Each holds some hundreds of megabytes."""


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
    n_seen: int
    sampler: Sampler
    epochs: int
    seed: int

    def solve(self, block: np.ndarray) -> tuple[csc_array, np.ndarray]:
        """The weights and biases of some tags. Only features that occur with one of them are given any."""
        n_features, rows, own = self.features.shape[1], rows_of(self.features), self.tags[:, block]
        with_tag = np.pad(np.diff(own.indptr), (0, WIDTH - len(block))).astype(np.float32)
        positives = np.flatnonzero(np.bincount(own.indices))
        room = 1 + min(n_features, self._n_entries(positives))
        local, used, together = np.zeros(n_features, np.uint32), np.empty(room, np.int64), lanes(room)
        size = count_positives(rows, positives, self._signs(own, positives), local, used, together)
        used, scales = used[1:size], lanes(size)
        scales[0] = _LEAST_SCALE
        scales[1:] = scales_of(together[1:size], self.frequencies[used], with_tag, self.n_seen)
        # In a handful of documents nothing is beyond chance, yet they must be fitted. Words do that,
        # since a bias would outlast them online.
        scales[1:] += 2 / self.n_seen
        scales[0] += 2 / max(self.n_seen, _FEW_DOCUMENTS)
        documents = self.sampler.documents(positives, used, together[1:size], int(block[0]))
        room, starts = (
            self._n_entries(documents) + len(documents) + 1,
            np.empty(len(documents) + 1, np.uint32),
        )
        kept = Rows(starts, np.empty(room, np.uint32), np.empty(room, np.float32))
        gather(rows, documents, local, kept)
        offsets = lanes(len(documents))
        offsets += NO_EVIDENCE
        weights = solved(kept, self._signs(own, documents), offsets, scales, self.epochs, self.seed)
        return self._pruned(weights[1:], used, len(block)), NO_EVIDENCE + weights[0, : len(block)]

    def _n_entries(self, documents: np.ndarray) -> int:
        return int((self.features.indptr[documents + 1] - self.features.indptr[documents]).sum())

    @staticmethod
    def _signs(own: csc_array, documents: np.ndarray) -> np.ndarray:
        # Documents that are not taken land in a spare row.
        signs, places = lanes(len(documents) + 1), np.full(own.shape[0], len(documents), np.int32)
        signs[:, : own.shape[1]], places[documents] = -1, np.arange(len(documents))
        signs[places[own.indices], np.repeat(np.arange(own.shape[1]), np.diff(own.indptr))] = 1
        return signs[:-1]

    def _pruned(self, weights: np.ndarray, used: np.ndarray, n_tags: int) -> csc_array:
        sizes, allowed = np.abs(weights.ravel()), _MOST_WEIGHTS * n_tags // self.tags.shape[1]
        kept = np.flatnonzero(sizes >= SMALLEST_WEIGHT)
        if len(kept) > allowed:
            kept = kept[sizes[kept] > np.partition(sizes[kept], -allowed - 1)[-allowed - 1]]
        places, lane = np.divmod(kept.astype(np.int32), WIDTH)
        # Half precision is what the file holds, so a loaded model is the same model.
        values = weights.ravel()[kept].astype(np.float16).astype(np.float32)
        local = csr_array((values, (places, lane)), (len(used), n_tags)).tocsc()
        parts = local.data, used.astype(np.int32)[local.indices], local.indptr
        return csc_array(parts, (self.features.shape[1], n_tags))


def fit_linear(
    features: csr_array,
    tags: csr_array,
    held_out: np.ndarray,
    epochs: int,
    seed: int,
    n_jobs: int | None,
    progress: Callable[[float], None],
) -> LinearScorer:
    """It learns from all rows but those `held_out`, without copying them."""
    is_seen = np.ones(features.shape[0], bool)
    is_seen[held_out] = False
    by_tag = (tags * is_seen[:, None]).tocsc()
    by_tag.eliminate_zeros()
    # Rare tags share blocks, which then involve few features.
    order = np.argsort(-np.diff(by_tag.indptr), kind="stable")
    blocks = np.split(order, range(WIDTH, len(order), WIDTH))
    frequencies = (column_counts(features) - column_counts(features[held_out])).astype(np.float32)
    sampler = Sampler(features, is_seen, len(blocks), seed)
    problem = _Problem(features, by_tag, frequencies, max(1, int(is_seen.sum())), sampler, epochs, seed)

    def solve(place: int) -> tuple[csc_array, np.ndarray]:
        progress(place / len(blocks))
        return problem.solve(blocks[place])

    threads = thread_count(n_jobs, len(blocks) * features.nnz)
    threads = threads if sampler.takes_all else min(threads, _MOST_THREADS_WHEN_HUGE)
    weights, biases = zip(*map_in_threads(solve, range(len(blocks)), threads), strict=True)
    back = np.argsort(order)
    return LinearScorer(hstack(weights, format="csc")[:, back].tocsr(), np.concatenate(biases)[back])
