"""Fits the ranker to the shortlists of documents that the scorer had not seen. Its log loss calibrates it."""

import numpy as np

from glasswood.models.tagging import evidence as columns
from glasswood.models.tagging.evidence import N_COLUMNS, Shortlists
from glasswood.models.tagging.ranker import Ranker

_BATCH = 256
_MOST_PASSES = 100
_DAMPING = 150
_LEAST_CHANCE = 0.15
_PULLS = (2, 5, 5, 12)
"""The precision of a Gaussian prior on each of the ranker's arrays."""


def starting_ranker(n_tags: int) -> Ranker:
    """What is believed before any document is held out: the margin decides, and a name in the text helps."""
    direct = np.zeros(N_COLUMNS + 1, np.float32)
    direct[[columns.MARGIN, columns.NAME_TRUST, columns.TITLE_TRUST, -1]] = 4, 1, 1, 1.5
    return Ranker(direct, np.zeros((N_COLUMNS + 1, 0), np.float32), direct[:0], np.zeros(n_tags, np.float32))


def fit_ranker(
    lists: Shortlists, hits: np.ndarray, n_tags: int, n_units: int, steps: int, seed: int
) -> Ranker:
    """Adam on the log loss, with a pull toward the starting ranker that only much evidence overcomes."""
    random = np.random.default_rng(seed)
    evidence, tags, hits = lists.evidence.reshape(-1, N_COLUMNS), lists.tags.ravel(), hits.ravel()
    start = starting_ranker(n_tags)
    known = start.log_odds(lists).ravel()
    # Most of a shortlist is plainly wrong. A sample of that, weighted up, teaches as much.
    chances = np.where(hits, 1, np.clip(np.exp(np.minimum(known, 0)) * 8, _LEAST_CHANCE, 1)).astype(
        np.float32
    )
    rows = np.flatnonzero(random.random(len(hits)) < chances)
    evidence, tags, hits, known, weights = (
        evidence[rows],
        tags[rows],
        hits[rows],
        known[rows],
        1 / chances[rows],
    )
    centre, spread = evidence.mean(axis=0), evidence.std(axis=0) + np.float32(0.05)
    inputs = np.column_stack([(evidence - centre) / spread, np.ones(len(rows), np.float32)])
    sizes = np.cumsum([N_COLUMNS + 1, (N_COLUMNS + 1) * n_units, n_units, n_tags])
    flat, slopes, pulls, mean, square = np.zeros((5, sizes[-1]), np.float32)

    def parts(array: np.ndarray) -> Ranker:
        direct, hidden, outer, leanings = np.split(array, sizes[:-1])
        return Ranker(direct, hidden.reshape(N_COLUMNS + 1, n_units), outer, leanings)

    ranker, slope, pull = parts(flat), parts(slopes), parts(pulls)
    ranker.hidden[:] = random.normal(0, 0.2, ranker.hidden.shape)
    pull.direct[:], pull.hidden[:], pull.outer[:], pull.leanings[:] = _PULLS
    pulls /= len(rows)
    steps = min(steps, 50 + _MOST_PASSES * len(rows) // _BATCH)
    rate = min(0.03, 0.8 / steps**0.5)
    for step, batch in enumerate(random.integers(len(rows), size=(steps, _BATCH)), 1):
        given, own = inputs.take(batch, axis=0), tags[batch]
        units = np.maximum(given @ ranker.hidden, 0)
        log_odds = known[batch] + given @ ranker.direct + units @ ranker.outer + ranker.leanings[own]
        errors = (0.5 + 0.5 * np.tanh(log_odds / 2) - hits[batch]) * weights[batch] / _BATCH
        slope.direct[:], slope.outer[:] = errors @ given, errors @ units
        slope.hidden[:] = (given * errors[:, None]).T @ np.sign(units) * ranker.outer
        slope.leanings[:] = np.bincount(own, errors, n_tags)
        slopes += pulls * flat
        mean += 0.1 * (slopes - mean)
        square += max(0.002, 1 / step) * (slopes * slopes - square)
        flat -= rate * (1 - step / steps) * mean / (np.sqrt(square) + 1e-4)

    def unscaled(weights: np.ndarray) -> np.ndarray:
        scaled = (weights[:-1].T / spread).T
        return np.concatenate([scaled, [weights[-1] - centre @ scaled]])

    return Ranker(
        start.direct + unscaled(ranker.direct),
        unscaled(ranker.hidden),
        ranker.outer.copy(),
        ranker.leanings.copy(),
    )


def recalibrated(ranker: Ranker, lists: Shortlists, scores: np.ndarray, hits: np.ndarray) -> Ranker:
    """One damped Newton step on the slope of the margin and the constant, as margins drift in size."""
    margins = lists.evidence[scores > 0, columns.MARGIN]
    inputs, scores, hits = np.stack([margins, np.ones(len(margins))]), scores[scores > 0], hits[scores > 0]
    curvature = np.einsum("in,jn,n->ij", inputs, inputs, scores * (1 - scores)) + _DAMPING * np.eye(2)
    direct = ranker.direct.copy()
    direct[[columns.MARGIN, -1]] -= np.linalg.solve(curvature, (inputs * (scores - hits)).sum(axis=1))
    return ranker._replace(direct=direct)
