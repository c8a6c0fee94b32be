"""How scores become a set of labels."""

from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from glasswood.errors import OptionError
from glasswood.models.multilabel.hierarchy import Hierarchy
from glasswood.models.results import Record
from glasswood.models.wording import rough_number

Source = Literal["given", "held-out", "out-of-bag", "training"]


class Thresholds(Record, frozen=True):
    """A label is predicted when its score reaches its threshold. This is also the form in the file."""

    shared: float = 0.5
    by_label: tuple[float, ...] = ()
    """One for each label, in place of `shared`."""
    at_least_one: bool = False
    """A row's best label is predicted whatever its score, unless that is 0."""
    top_k: int | None = None
    """So many of each row's best labels are predicted, in place of all the above."""
    whole_sets: bool = False
    """A label powerset gives its likeliest set, whatever the single labels score."""
    fitted_on: Source = "given"

    def of(self, label: int) -> float:
        return self.by_label[label] if self.by_label else self.shared

    def chosen(self, scores: np.ndarray, hierarchy: Hierarchy) -> np.ndarray:
        """A mask of the labels that these scores earn by themselves, without the parents that they bring."""
        if self.top_k is not None:
            chosen = np.zeros(scores.shape, bool)
            np.put_along_axis(chosen, hierarchy.ranked(scores, self.top_k), True, axis=1)
            return chosen
        chosen = scores >= (np.array(self.by_label) if self.by_label else self.shared)
        if self.at_least_one:
            rows = np.flatnonzero(~chosen.any(axis=1))
            best = hierarchy.ranked(scores[rows], 1)[:, 0]
            chosen[rows, best] = scores[rows, best] > 0
        return chosen

    def __str__(self) -> str:
        if self.whole_sets:
            return "Each row gets the likeliest of the sets of labels that training saw."
        if self.top_k is not None:
            return f"Each row gets its {'best label' if self.top_k == 1 else f'{self.top_k} best labels'}."
        least, most = (rough_number(pick(self.by_label or [self.shared]), 3) for pick in (min, max))
        bound = least if least == most else f"its own threshold ({least} to {most})"
        source = "" if self.fitted_on == "given" else f", fitted on {self.fitted_on} scores"
        fallback = " A row with no such label gets its best one." if self.at_least_one else ""
        return f"A label is predicted when its score reaches {bound}{source}.{fallback}"


def given_thresholds(threshold: Any, top_k: Any, *, can_fit: bool = True) -> Thresholds | None:
    """What the options `threshold` and `top_k` fix. None leaves the thresholds to be fitted."""
    if top_k is not None:
        if not isinstance(top_k, Integral) or top_k < 1:
            raise OptionError(f"top_k cannot be {top_k!r}. Give a whole number, 1 or more.")
        if threshold not in (None, "fitted"):
            raise OptionError("Labels are chosen by a threshold or by top_k. Give one of them.")
        return Thresholds(top_k=int(top_k))
    if threshold is None or (can_fit and threshold in ("fitted", "per-label")):
        return None
    if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
        others = ", fitted or per-label" if can_fit else ""
        raise OptionError(f"The threshold cannot be {threshold!r}. Give a number from 0 to 1{others}.")
    return Thresholds(float(threshold))
