"""Ordinary classifiers that together give sets of labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.categories import matcher, text_of
from glasswood.data.labels.forms import as_lists
from glasswood.data.origin import counted, quoted, quoted_list
from glasswood.data.schema import Label
from glasswood.data.table import Table
from glasswood.data.texts import text_list
from glasswood.errors import OptionError
from glasswood.models.model import Model, Size, decide
from glasswood.models.multilabel.base import LabelModel
from glasswood.models.multilabel.foreign import unread_table
from glasswood.models.multilabel.members import Member
from glasswood.models.wording import label_text, listing

Method = Literal["binary-relevance", "label-powerset", "chain", "rakel"]

METHOD_TITLES: dict[Method, str] = {
    "binary-relevance": "Binary relevance",
    "label-powerset": "Label powerset",
    "chain": "Classifier chain",
    "rakel": "RAkEL",
}

_LEAST_LINES_FOR_A_MEMBER = 20
_HAIR = 1e-6


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class TransformedModel(LabelModel):
    """A label's score is the chance of the sets that hold it, averaged over the members that have it."""

    family: ClassVar[str] = "multilabel"

    method: Method
    members: tuple[Member, ...]

    @cached_property
    def used_columns(self) -> list[int]:
        width = len(self.schema.columns)
        return sorted({index for model in self._models for index in model.used_columns if index < width})

    @property
    def size(self) -> Size:
        return Size.of(len(self._models), "classifier")

    @property
    def title(self) -> str:
        return f"{METHOD_TITLES[self.method]}: {self.size} for {counted(len(self.classes), 'label')}"

    @property
    def holds_rows(self) -> bool:
        return any(model.holds_rows for model in self._models)

    @cached_property
    def importances(self) -> Any:
        shares = [model.importances for model in self._models]
        if not shares or any(own is None for own in shares):
            return None
        total = np.sum([own[: len(self.schema.columns)] for own in shares], axis=0)
        return total / (total.sum() or 1)

    def place_of(self, label: Label) -> int:
        labels = self.schema.target.classes
        if (place := matcher(tuple(map(text_of, labels))).find(label)) is None:
            raise OptionError(f"There is no label {quoted(label)}. The model has {quoted_list(labels)}.")
        return place

    def members_of(self, label: Label) -> list[Model]:
        """The classifiers that answer for a label. One that every training row had, or none had, has none."""
        place = self.place_of(label)
        return [member.model for member in self.members if member.model and place in member.labels]

    def deciding(self, member: Member) -> Model:
        """The member's model, with costs that make it say yes from the label's threshold on."""
        assert member.model is not None
        if len(member.labels) > 1 or self.thresholds.top_k or self.thresholds.whole_sets:
            return member.model
        bound = float(np.clip(self.thresholds.of(member.labels[0]) - _HAIR, _HAIR, 1 - _HAIR))
        return replace(member.model, costs=np.array([[0, bound], [1 - bound, 0]]))

    def encode(self, data: Any) -> Table:
        columns = self.schema.columns
        if not (columns or isinstance(data, Table)):
            return unread_table(data, self.schema)
        if len(columns) == 1 and columns[0].kind == "text" and (texts := text_list(data)) is not None:
            data = {columns[0].name: texts}
        return super().encode(data)

    def votes(
        self, table: Table, n_jobs: int | None = None
    ) -> Iterator[tuple[Member, np.ndarray, np.ndarray]]:
        """Each member in turn, its scores for its labels, and what a chain had decided before it."""
        said = np.zeros((table.n_rows, len(self.classes) * (self.method == "chain")), bool)
        for member in self.members:
            scores = member.chances(table, said, n_jobs) @ member.sets
            yield member, scores, said
            if self.method == "chain":
                said[:, member.labels] = scores > 0.5

    def raw_scores(self, table: Table, n_jobs: int | None = None) -> np.ndarray:
        totals, n_votes = np.zeros((len(self.classes), table.n_rows)), np.zeros(len(self.classes))
        for member, scores, _ in self.votes(table, n_jobs):
            totals[list(member.labels)] += scores.T
            n_votes[list(member.labels)] += 1
        return (totals.T / n_votes).clip(0, 1)

    def sets_for(self, table: Table, scores: np.ndarray) -> csr_array:
        if not self.thresholds.whole_sets:
            return super().sets_for(table, scores)
        (member,) = self.members
        likeliest = decide(member.chances(table, np.zeros((table.n_rows, 0), bool), 1), None)
        return self.hierarchy.closed(member.sets[likeliest])

    def text(self, most_lines: int | None = None) -> str:
        lines, share = [str(self.thresholds)], None
        if most_lines is not None:
            share = max(_LEAST_LINES_FOR_A_MEMBER, most_lines // len(self.members) - 3)
        for done, member in enumerate(self.members):
            if most_lines is not None and done and len(lines) + _LEAST_LINES_FOR_A_MEMBER > most_lines:
                return "\n".join([*lines, "", f"… and {len(self.members) - done:,} more"])
            lines += ["", self.heading(member)]
            lines += (
                [f"  {line}".rstrip() for line in self.deciding(member).text(share).splitlines()]
                if member.model
                else []
            )
        return "\n".join(lines)

    def heading(self, member: Member) -> str:
        """What a member answers, what it sees, and what it is."""
        names = [label_text(self.schema.target.classes[label]) for label in member.labels]
        what = "All labels" if self.method == "label-powerset" else listing(names, "and", 5)
        if member.model is None:
            always = listing(list(map(str, as_lists(member.sets, names)[0])), "and")
            return f"{what}: {'always' if always == what else f'always {always}' if always else 'never'}"
        if seen := [label_text(self.schema.target.classes[label]) for label in member.sees]:
            what += f", given {listing(seen, 'and', 3)}"
        if len(names) > 1:
            what += f", as {counted(member.sets.shape[0], 'set')}"
        return f"{what} ({member.model.title})"

    @property
    def _scores_to_a_row(self) -> int:
        return max(len(self.classes), *(member.sets.shape[0] for member in self.members))

    @property
    def _models(self) -> list[Model]:
        return [member.model for member in self.members if member.model is not None]
