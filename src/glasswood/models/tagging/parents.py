"""Falling back to a parent when none of its children is sure."""

import numpy as np

from glasswood.data.labels.given import entry_rows
from glasswood.models.multilabel.hierarchy import Hierarchy
from glasswood.models.tagging.choice import Ranking
from glasswood.models.tagging.rows import found_rows, matrix_of
from glasswood.models.tagging.usage import Usage

_SURE_PARENT = 0.5
_FEWEST_USES = 20
_RARELY_TOGETHER = 0.02


def rivalries_of(parents: np.ndarray, usage: Usage) -> np.ndarray:
    """For each tag its parent, if people give that parent's children one at a time, and otherwise -1."""
    firsts, seconds, places = entry_rows(usage.together), usage.together.indices, parents + 1
    are_siblings = (firsts != seconds) & (parents[firsts] == parents[seconds])
    uses = np.bincount(places, usage.counts)
    shared = np.bincount(places[firsts], usage.together.data * are_siblings, len(uses))
    return np.where(((uses >= _FEWEST_USES) & (shared <= _RARELY_TOGETHER * uses))[places], parents, -1)


def shared_out(scores: np.ndarray, rivalries: np.ndarray, width: int) -> np.ndarray:
    """Rivals cannot all be sure: where their scores in the first `width` places sum past 1, they share it."""
    cells = np.arange(len(scores))[:, None] * (rivalries.max() + 2) + rivalries + 1
    places = np.unique(cells, return_inverse=True)[1].reshape(cells.shape)
    sums = np.bincount(places[:, :width].ravel(), scores[:, :width].ravel(), places.max() + 1)[places]
    return scores / np.where(rivalries >= 0, np.maximum(sums, 1), 1)


def with_parents(
    ranking: Ranking,
    hierarchy: Hierarchy,
    rivalries: np.ndarray,
    threshold: float,
    width: int,
    *,
    groups: bool,
) -> Ranking:
    """Where nothing under a parent is sure but the parent as a whole is, it gets that larger score.

    That is the chance that it or anything under it applies, among each text's best `width` tags. Of several
    such parents in a line, the lowest stays.
    """
    best, own, n_tags = ranking.tags[:, :width], ranking.scores[:, :width], hierarchy.n_labels
    # A sure member rules its parents out.
    logs, starts = (
        np.where(own >= threshold, np.inf, -np.log1p(-own)),
        np.arange(len(best) + 1) * best.shape[1],
    )
    doubts = matrix_of(starts, best.ravel(), logs.ravel(), n_tags) @ hierarchy.lineage
    # Chances combine as if they were independent, but those of rivals add up.
    rivals = found_rows(starts, rivalries[best].ravel(), own.ravel(), doubts.shape[1])
    sums = rivals[entry_rows(doubts), doubts.indices] if doubts.nnz else 0
    wholes = np.clip(sums, -np.expm1(-doubts.data), 1)
    is_sure = (wholes >= max(threshold, _SURE_PARENT)) & np.isfinite(doubts.data)
    found = np.flatnonzero(is_sure & (groups | (doubts.indices < n_tags)))
    by_text: dict[int, dict[int, float]] = {}
    for text, parent, whole in zip(
        entry_rows(doubts)[found], doubts.indices[found], wholes[found], strict=True
    ):
        by_text.setdefault(text, {})[parent] = whole
    room = (0, 0), (0, max(map(len, by_text.values()), default=0))
    tags, scores, stands_in = (np.pad(part, room) for part in ranking)
    for text, parents in by_text.items():
        taken: set[int] = set()
        members = {parent: set(members_of(hierarchy, parent, best[text])) for parent in parents}
        lowest_first = sorted(parents, key=lambda one: (len(members[one]), one))
        for place, parent in enumerate(lowest_first, ranking.tags.shape[1]):
            if taken.isdisjoint(members[parent]):
                taken |= members[parent]
                scores[text, tags[text] == parent] = 0
                tags[text, place], scores[text, place], stands_in[text, place] = parent, parents[parent], True
    return Ranking.of(tags, scores, stands_in)


def members_of(hierarchy: Hierarchy, parent: int, tags: np.ndarray) -> list[int]:
    """Those of these tags that are the parent or lie under it."""
    starts, above = hierarchy.lineage.indptr, hierarchy.lineage.indices
    return [tag for tag in tags.tolist() if parent in above[starts[tag] : starts[tag + 1]]]
