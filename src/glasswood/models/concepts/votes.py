"""Counting the hypotheses between S and G, and those of them that cover a row, without listing any.

From S, a hypothesis can widen along *ladders*: up a column's hierarchy, or outwards at either end of an
interval. It is thus a rung on each ladder, the version space is all that lies under some member of G, and a
row is covered by all that lies above the lowest rungs that include it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glasswood.models.concepts.axes import NOWHERE, Ranks, Taxonomy
from glasswood.models.concepts.space import Box, Space

MOST_PIECES = 4_000
"""A version space that takes more pieces than this is sampled instead, at as many points."""

_CELLS_A_BLOCK = 1 << 20


class Ladder(NamedTuple):
    column: int
    firsts: np.ndarray
    lasts: np.ndarray
    """The span of each rung, from S upwards."""

    def rung(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """The lowest that includes these spans. Only the top one includes a blank."""
        needed = np.maximum(np.searchsorted(-self.firsts, -first), np.searchsorted(self.lasts, last))
        return np.where(first == NOWHERE, len(self.firsts) - 1, needed)


class Votes:
    def __init__(self, space: Space, specific: Box, general: Box) -> None:
        self.ladders = [ladder for ladder in _ladders(space, specific, general) if len(ladder.firsts) > 1]
        tops = self._rungs(general[:, 0], general[:, 1])
        pieces = _pieces(tops)
        self.exact = pieces is not None
        if pieces is None:
            self._low, self._weights, self.count = _sampled(tops)
            self._high = self._low
        else:
            self._low, self._high = pieces
            volumes = [math.prod(sides) for sides in (self._high - self._low + 1).tolist()]
            self.count = sum(volumes)
            self._weights = np.array([volume / self.count for volume in volumes])

    def shares(self, rows: np.ndarray) -> np.ndarray:
        """For rows of positions: the share of the hypotheses that cover each."""
        needs, alike = np.unique(self._rungs(rows, rows), axis=0, return_inverse=True)
        shares, step = np.empty(len(needs)), _CELLS_A_BLOCK // len(self._weights)
        for start in range(0, len(needs), step):
            block = needs[start : start + step]
            inside = np.ones((len(block), len(self._weights)))
            for at in np.flatnonzero(block.any(axis=0)):
                low, high = self._low[:, at], self._high[:, at]
                inside *= ((high - block[:, at, None] + 1) / (high - low + 1)).clip(0, 1)
            shares[start : start + step] = inside @ self._weights
        return shares[alike.ravel()]

    def _rungs(self, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        rungs = np.empty((len(firsts), len(self.ladders)), np.int64)
        for at, ladder in enumerate(self.ladders):
            rungs[:, at] = ladder.rung(firsts[:, ladder.column], lasts[:, ladder.column])
        return rungs


def _ladders(space: Space, specific: Box, general: Box) -> Iterator[Ladder]:
    """Between numbers there are endless bounds, so only those of S and G count, and no bound at all."""
    for column, axis in enumerate(space.axes):
        first, last = specific[:, column].tolist()
        if first == NOWHERE:
            continue
        if isinstance(axis, Taxonomy):
            yield Ladder(column, *np.array(axis.widening(first)).T)
            continue
        if (first, last) == (0, axis.last):
            yield Ladder(column, np.array([0, NOWHERE]), np.array([last, last]))
            continue
        if isinstance(axis, Ranks):
            firsts, lasts = np.arange(first, -1, -1), np.arange(last, axis.last + 1)
        else:
            firsts = np.unique([first, 0, *general[:, 0, column].clip(0)])[::-1]
            lasts = np.unique([last, axis.last, *general[:, 1, column]])
        yield Ladder(column, firsts, np.full(len(firsts), axis.last))
        yield Ladder(column, np.zeros(len(lasts), int), lasts)


def _pieces(tops: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Disjoint blocks of rungs, as their lowest and highest corners, that make up all under `tops`."""
    lows, highs = list[np.ndarray](), list[np.ndarray]()
    pending = [(np.zeros(tops.shape[1], np.int64), tops.max(axis=0), np.arange(len(tops)))]
    while pending:
        if len(lows) + len(pending) > MOST_PIECES:
            return None
        low, high, members = pending.pop()
        reach = np.minimum(tops[members], high)
        largest = reach[np.log(reach - low + 1).sum(axis=1).argmax()]
        lows.append(low)
        highs.append(largest)
        high = high.copy()
        for at in np.flatnonzero(reach.max(axis=0) > largest):
            beyond = low.copy()
            beyond[at] = largest[at] + 1
            pending.append((beyond, high.copy(), members[reach[:, at] > largest[at]]))
            high[at] = largest[at]
    return np.array(lows), np.array(highs)


def _sampled(tops: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Hypotheses, their weights and an estimate of the count, by Karp and Luby's method."""
    random, volumes = np.random.default_rng(0), [math.prod(sides) for sides in (tops + 1).tolist()]
    total = sum(volumes)
    members = random.choice(len(tops), MOST_PIECES, p=[volume / total for volume in volumes])
    points = random.integers(tops[members] + 1)
    weights = np.array([1 / (point <= tops).all(axis=1).sum() for point in points])
    return points, weights / weights.sum(), total * round(weights.mean() * 2**40) >> 40
