"""Labels under labels: what a child implies, for scores and for sets."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.categories import text_of
from glasswood.data.labels.given import entry_rows, label_matrix
from glasswood.data.labels.links import Links, parents_first
from glasswood.data.schema import Label


class Hierarchy:
    """A name may have several parents. A parent that is not itself a label is a *group*.

    >>> hierarchy = Hierarchy(["a", "a/x", "b/y"], (("a", "a/x"), ("b", "b/y")))
    >>> hierarchy.groups, hierarchy.raised(np.array([[0.2, 0.7, 0.1]])).tolist()
    (('b',), [[0.7, 0.7, 0.1]])
    """

    def __init__(self, labels: Sequence[Label], links: Links = ()) -> None:
        self.n_labels = len(labels)
        above: dict[str, set[str]] = {}
        for name, parents in parents_first(links).items():
            above[name] = set(parents).union(*(above[parent] for parent in parents))
        names = list(map(text_of, labels)) if links else []
        self._ancestors = [above.get(name, ()) for name in names]
        self.groups = tuple(sorted(set().union(*self._ancestors) - set(names)))
        self._places = {name: place for place, name in enumerate((*names, *self.groups))}
        self.is_flat = not any(self._ancestors)
        self.binds_labels = any(self._places[name] < len(names) for own in self._ancestors for name in own)
        """Whether some label lies under another."""

    @cached_property
    def lineage(self) -> csr_array:
        """For each label, itself and all that is above it. The columns are the labels, then the groups."""
        own = np.arange(self.n_labels)
        children = np.repeat(own[: len(self._ancestors)], list(map(len, self._ancestors)))
        parents = np.array([self._places[name] for names in self._ancestors for name in names], np.intp)
        shape = (self.n_labels, self.n_labels + len(self.groups))
        return label_matrix(np.append(own, children), np.append(own, parents), shape)

    @cached_property
    def depths(self) -> np.ndarray:
        """The number of each label's ancestors, which is larger for a child than for its parent."""
        return np.diff(self.lineage.indptr) - 1

    def closed(self, sets: csr_array, *, groups: bool = False) -> csr_array:
        """The sets with each member's parents that are labels and, on request, its groups in more columns."""
        if not (groups or self.binds_labels):
            return sets
        reached = sets @ self._lineage(groups)
        return label_matrix(entry_rows(reached), reached.indices, reached.shape)

    def raised(self, scores: Any, *, groups: bool = False) -> Any:
        """Dense or sparse scores in which each parent has at least the score of its best child."""
        if not (groups or self.binds_labels):
            return scores
        lineage = self._lineage(groups)
        if isinstance(scores, np.ndarray):
            below = lineage.tocsc()
            return np.maximum.reduceat(scores[:, below.indices], below.indptr[:-1], axis=1)
        spread = lineage[scores.indices]
        entries = entry_rows(spread)
        cells = entry_rows(scores)[entries] * lineage.shape[1] + spread.indices
        distinct, places = np.unique(cells, return_inverse=True)
        best = np.zeros(len(distinct), scores.dtype)
        np.maximum.at(best, places, scores.data[entries])
        shape = (scores.shape[0], lineage.shape[1])
        return csr_array((best, np.divmod(distinct, shape[1])), shape=shape)

    def ranked(self, scores: np.ndarray, k: int | None = None) -> np.ndarray:
        """Each row's best `k` labels, best first. Of equal scores a parent comes first, then the earlier."""
        order = np.argsort(self.depths, kind="stable")
        losses = -scores[:, order] if self.binds_labels else -scores
        if k is None or 4 * k >= self.n_labels:
            places = np.argsort(losses, axis=1, kind="stable")[:, :k]
        else:
            places = _least(losses, k)
        return order[places] if self.binds_labels else places

    def _lineage(self, groups: bool) -> csr_array:
        return self.lineage if groups else self.lineage[:, : self.n_labels]


def _least(losses: np.ndarray, k: int) -> np.ndarray:
    """The start of a stable argsort of each row, without sorting the rest."""
    bound = np.partition(losses, k - 1, axis=1)[:, [k - 1]]
    below, tied = losses < bound, losses == bound
    tied &= np.cumsum(tied, axis=1, dtype=np.int32) <= k - below.sum(axis=1, keepdims=True)
    places = np.nonzero(below | tied)[1].reshape(-1, k)
    order = np.argsort(np.take_along_axis(losses, places, 1), axis=1, kind="stable")
    return np.take_along_axis(places, order, 1)
