"""Which suggestions count as chosen: by a threshold, by rank, or as the parent of unsure children."""

import warnings
from numbers import Real
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from glasswood.data.labels.given import entry_rows
from glasswood.errors import DataWarning, OptionError
from glasswood.models.multilabel.hierarchy import Hierarchy
from glasswood.models.multilabel.thresholds import Thresholds, given_thresholds
from glasswood.models.tagging.record import TrackRecord
from glasswood.models.tagging.rows import matrix_of
from glasswood.models.wording import percent

Fallback = Literal["tags", "any", "none"]

_SURE_PARENT = 0.5


class Ranking(NamedTuple):
    """Each is texts by places, best first. A score of 0 marks an empty place."""

    tags: np.ndarray
    """Positions among the tags, and after them the hierarchy's groups."""
    scores: np.ndarray
    stands_in: np.ndarray
    """Whether this is a parent that is suggested in place of its children."""

    @classmethod
    def of(cls, tags: np.ndarray, scores: np.ndarray, stands_in: np.ndarray | None = None) -> "Ranking":
        order = np.arange(len(tags))[:, None], np.argsort(-scores, axis=1, kind="stable")
        return cls(
            tags[order], scores[order], np.zeros(tags.shape, bool) if stands_in is None else stands_in[order]
        )

    def chosen(self, thresholds: Thresholds) -> np.ndarray:
        if thresholds.top_k is not None:
            return (self.scores > 0) & (np.arange(self.scores.shape[1]) < thresholds.top_k)
        return (self.scores > 0) & (self.scores >= thresholds.shared)


def checked_choice(threshold: Any, top_k: Any, precision: Any, fallback: Any) -> Thresholds | None:
    """The thresholds that these options fix, or None where they are to be fitted."""
    if fallback is not None and fallback not in get_args(Fallback):
        raise OptionError(f"fallback cannot be {fallback!r}. Give tags, any or none.")
    if sum(option is not None for option in (threshold, top_k, precision)) > 1:
        raise OptionError("Tags are chosen by a threshold, by top-k or by a precision. Give one of them.")
    if precision is not None and not (isinstance(precision, Real) and 0 < float(precision) < 1):
        raise OptionError(
            f"The precision cannot be {precision!r}. Give a number between 0 and 1, such as 0.9."
        )
    return given_thresholds(threshold, top_k, can_fit=False)


def fitted_thresholds(record: TrackRecord, precision: float | None, *, warn: bool = True) -> Thresholds:
    if precision is None:
        return Thresholds(record.best_threshold(), fitted_on="held-out")
    threshold = record.threshold_for(precision)
    if threshold is None and warn:
        most = max(0.0, record.sure_precisions().max())
        warnings.warn(
            f"The held-out documents vouch for a precision of {percent(most, 1)} at most, not {precision:g}. "
            f"Only tags that score {precision:g} or more are chosen.",
            DataWarning,
            stacklevel=3,
        )
    return Thresholds(precision if threshold is None else threshold, fitted_on="held-out")


def with_parents(
    ranking: Ranking, hierarchy: Hierarchy, threshold: float, width: int, *, groups: bool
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
    wholes = -np.expm1(-doubts.data)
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
