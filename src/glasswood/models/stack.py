"""A weighted average of other models."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glasswood.data.table import Table
from glasswood.models.model import Model, Size
from glasswood.models.results import Record
from glasswood.models.wording import percent, rough_number, visible


class Candidate(Record, frozen=True):
    """A learner that was tried, and how it did on the folds that set the weights."""

    learner: str
    weight: float
    score: float
    """Accuracy, or RMSE."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class StackModel(Model):
    family = "stacking"

    candidates: tuple[Candidate, ...]
    members: tuple[Model, ...]
    """One for each candidate that has weight."""
    typical: np.ndarray

    @cached_property
    def weights(self) -> np.ndarray:
        return np.array([candidate.weight for candidate in self.candidates if candidate.weight])

    @cached_property
    def used_columns(self) -> list[int]:
        return sorted({column for member in self.members for column in member.used_columns})

    def values(self, table: Table, n_jobs: int | None = None) -> np.ndarray:
        parts = (
            weight * member.values(table, n_jobs)
            for weight, member in zip(self.weights, self.members, strict=True)
        )
        return sum(parts, start=np.zeros(1))

    @property
    def background(self) -> np.ndarray:
        return self.typical

    @property
    def holds_rows(self) -> bool:
        return any(member.holds_rows for member in self.members)

    @property
    def size(self) -> Size:
        return Size.of(len(self.members), "model")

    @property
    def title(self) -> str:
        return f"Stack: {self.size}"

    def text(self, most_lines: int | None = None) -> str:
        is_class, members = self.schema.target.is_classification, iter(self.members)
        rows = [("learner", "weight", "accuracy" if is_class else "RMSE", "")]
        for one in self.candidates:
            score = percent(one.score, 1) if is_class else rough_number(one.score)
            rows.append(
                (
                    visible(one.learner),
                    percent(one.weight),
                    score,
                    next(members).title if one.weight else "left out",
                )
            )
        widths = [max(len(row[place]) for row in rows) for place in range(3)]
        lines = [f"{a:<{widths[0]}}  {b:>{widths[1]}}  {c:>{widths[2]}}  {d}".rstrip() for a, b, c, d in rows]
        note = "The answer is the weighted average. Given rows enough, weights and scores are out of fold."
        return "\n".join([*lines, "", note][:most_lines])
