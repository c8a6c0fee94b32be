"""Looks for the tree that best follows given groups."""

from dataclasses import replace

import numpy as np

from glasswood.learn.clusters.divisive.draft import Draft, Ranks
from glasswood.learn.clusters.divisive.search import Search, grown
from glasswood.models.clusters.space import means_by

_DEVIATIONS_OF_A_GROUP = 3
_LEAST_DEVIATION = 0.01


class GroupSearch(Search):
    """A row's point is 1 for its group and 0 for the others, so the tightest tree follows the groups."""

    def __init__(self, ranks: Ranks, groups: np.ndarray, places: np.ndarray, seed: int) -> None:
        """`places` are the rows in the model's space."""
        super().__init__(ranks, np.eye(groups.max() + 1)[groups], seed)
        self._groups = groups
        self._means = means_by(groups, places, groups.max() + 1)
        variances = means_by(groups, (places - self._means[groups]) ** 2, groups.max() + 1)
        self._deviations = np.sqrt(variances).clip(_LEAST_DEVIATION)

    def _first(self, n_leaves: int) -> Draft:
        """Each test parts whole groups at the widest gap. Impurity would rather halve them, slicing one."""
        draft = Draft.of(None, self.ranks, n_leaves)
        pending = [(0, np.unique(self._groups))]
        for node, groups in pending:
            if len(groups) > 1:
                rows = np.flatnonzero(np.isin(self._groups, groups))
                upper = np.isin(self._groups[rows], self._beyond_widest_gap(groups))
                stump = self.mimic(rows, upper.astype(np.int32), 2)
                goes_right = self.tally(stump, rows)[0] == 2
                right = np.bincount(self._groups[rows], goes_right - 0.5)[groups] > 0
                if 0 < right.sum() < len(groups):
                    draft.graft(node, stump)
                    pending += [(draft.child[node], groups[~right]), (draft.child[node] + 1, groups[right])]
        return draft

    def _beyond_widest_gap(self, groups: np.ndarray) -> np.ndarray:
        order = np.argsort(self._means[groups], axis=0, kind="stable")
        means, deviations = (
            np.take_along_axis(one[groups], order, 0) for one in (self._means, self._deviations)
        )
        tops = np.maximum.accumulate(means + _DEVIATIONS_OF_A_GROUP * deviations)[:-1]
        bottoms = np.minimum.accumulate((means - _DEVIATIONS_OF_A_GROUP * deviations)[::-1])[::-1][1:]
        gaps = (bottoms - tops) / (deviations[:-1] + deviations[1:])
        last_below, axis = np.unravel_index(gaps.argmax(), gaps.shape)
        return groups[order[last_below + 1 :, axis]]

    def _regrown(self, rows: np.ndarray, n_leaves: int) -> Draft:
        """Random weights make the grower part the groups in another order."""
        groups = self._groups[rows]
        weights = np.exp(1.5 * self.random.standard_normal(len(self._means)))[groups]
        return Draft.of(
            grown(replace(self.table.take(rows), weights=weights), groups, n_leaves), self.ranks, n_leaves
        )
