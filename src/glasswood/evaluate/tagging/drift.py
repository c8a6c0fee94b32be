"""How the latest documents differ from those before: in tag frequency, co-occurrence and accuracy."""

from typing import Any

import numpy as np
from msgspec import Struct
from scipy.special import chdtri, xlogy

from glasswood.data.labels.given import entry_rows
from glasswood.data.origin import counted
from glasswood.data.schema import Label
from glasswood.models.tagging.model import TagModel
from glasswood.models.tagging.usage import Usage
from glasswood.models.wording import label_text, listing, percent

_FALSE_ALARMS = 0.01
"""For each of the three kinds, shared among all the tags or pairs that are tested."""
_LEAST_RATIO = 1.5
_LEAST_ACCURACY_CHANGE = 0.03
_FEWEST_USES = 5
"""Seen or expected. With fewer, the test raises too many false alarms."""
_FEWEST_FOR_ACCURACY = 20
_MOST_NAMED = 5


class Shift(Struct, frozen=True):
    """The share of documents with a tag: among all of them, or among those that have the tag `given`."""

    tag: Label
    before: float
    now: float
    given: Label | None = None


class Accuracy(Struct, frozen=True):
    """Precision at 1, on documents that were scored before they were learned from."""

    before: float
    now: float
    drifted: bool


class Drift(Struct, frozen=True):
    """Each list holds the changes that are beyond chance, the surest first."""

    n_documents: int
    detected: bool
    new_tags: list[Label]
    frequency: list[Shift]
    cooccurrence: list[Shift]
    accuracy: Accuracy | None

    def sentences(self) -> list[str]:
        def change(one: Shift | Accuracy) -> str:
            return f"from {percent(one.before, 1)} to {percent(one.now, 1)}"

        tags = [f"{label_text(one.tag)} {change(one)}" for one in self.frequency]
        pairs = [
            f"{label_text(one.tag)} with {label_text(one.given)} {change(one)}"
            for one in self.cooccurrence
            if one.given is not None
        ]
        lines = [f"New tags: {listing(list(map(label_text, self.new_tags)), 'and', 10)}."] * bool(
            self.new_tags
        )
        for name, shifts in (("Tag frequency", tags), ("Co-occurrence", pairs)):
            lines.append(
                f"{name} drifted: {listing(shifts, 'and', _MOST_NAMED)}." if shifts else f"{name}: no drift."
            )
        if self.accuracy is None:
            return [*lines, "Accuracy: too few documents were scored to judge."]
        state = " drifted:" if self.accuracy.drifted else ": no drift."
        return [*lines, f"Accuracy{state} P@1 went {change(self.accuracy)}."]

    def __str__(self) -> str:
        return "\n".join([f"The latest {counted(self.n_documents, 'document')}:", *self.sentences()])


def drift_of(model: TagModel) -> Drift | None:
    """None until the model has learned online."""
    if model.window is None:
        return None
    (tags, before, now) = model.tags, model.window.before, model.window.latest
    old, new = before.usage.widened(len(tags)), now.usage
    found = _beyond_chance(old.counts, old.n_documents, new.counts, new.n_documents)
    frequency = [Shift(tags[tag], *shares) for tag, *shares in found]
    pairs, accuracy = _pairs(tags, old, new), None
    if min(before.record.n_documents, now.record.n_documents) >= _FEWEST_FOR_ACCURACY:
        counts = (
            count for one in (before.record, now.record) for count in (one.n_first_right, one.n_documents)
        )
        shares = before.record.precision_at_1, now.record.precision_at_1
        is_clear = _surprise(*counts) > chdtri(1, _FALSE_ALARMS)
        accuracy = Accuracy(*shares, bool(is_clear and abs(shares[0] - shares[1]) >= _LEAST_ACCURACY_CHANGE))
    detected = bool(frequency or pairs or (accuracy and accuracy.drifted))
    return Drift(
        round(new.n_documents), detected, list(tags[len(before.usage.counts) :]), frequency, pairs, accuracy
    )


def _pairs(tags: tuple[Label, ...], old: Usage, new: Usage) -> list[Shift]:
    """Only pairs whose tags both occur in both periods: the rest is a change of frequency."""
    either = old.together + new.together
    firsts, seconds = entry_rows(either), either.indices
    is_common = np.minimum(old.counts, new.counts) >= _FEWEST_USES
    # Each pair once, as the share of its rarer tag's documents.
    rank = np.argsort(np.argsort(old.counts, kind="stable"))
    tested = is_common[firsts] & is_common[seconds] & (rank[firsts] < rank[seconds])
    firsts, seconds = firsts[tested], seconds[tested]
    if not len(firsts):
        return []
    counts = (part for one in (old, new) for part in (one.together[firsts, seconds], one.counts[firsts]))
    return [Shift(tags[seconds[at]], was, now, tags[firsts[at]]) for at, was, now in _beyond_chance(*counts)]


def _surprise(old_hits: Any, old_total: Any, new_hits: Any, new_total: Any) -> Any:
    """The likelihood-ratio statistic G for two shares being the same."""

    def likelihood(hits: Any, total: Any) -> Any:
        share = np.clip(np.divide(hits, np.maximum(total, 1e-9), dtype=float), 1e-12, 1 - 1e-12)
        return xlogy(hits, share) + xlogy(total - hits, 1 - share)

    apart = likelihood(old_hits, old_total) + likelihood(new_hits, new_total)
    return 2 * (apart - likelihood(old_hits + new_hits, old_total + new_total))


def _beyond_chance(
    old_hits: Any, old_total: Any, new_hits: Any, new_total: Any
) -> list[tuple[int, float, float]]:
    """The places whose share changed, by Bonferroni's bound and by enough to matter, with both shares."""
    surprise = _surprise(old_hits, old_total, new_hits, new_total)
    before, now = old_hits / np.maximum(old_total, 1e-9), new_hits / np.maximum(new_total, 1e-9)
    matters = (np.maximum(before, now) >= _LEAST_RATIO * np.minimum(before, now)) | (
        np.abs(before - now) >= 0.1
    )
    matters &= np.maximum(before, now) * new_total >= _FEWEST_USES
    places = np.flatnonzero(matters & (surprise > chdtri(1, _FALSE_ALARMS / len(surprise))))
    places = places[np.argsort(-surprise[places], kind="stable")]
    return list(zip(places.tolist(), before[places].tolist(), now[places].tolist(), strict=True))
