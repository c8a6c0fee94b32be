"""Reasons from a concept: the conditions that a row meets and misses, and the vote."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.schema import Label
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.models.concepts.model import ConceptModel, VersionSpaceModel
from glasswood.models.concepts.space import covers, meets
from glasswood.models.concepts.wording import hypothesis_text, requirement_text
from glasswood.models.wording import key_text, percent, visible

_MOST_MEMBERS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class ConceptExplanation:
    target: str
    prediction: Label
    verdict: str
    """A class, or "undecided"."""
    concept: str
    share: float
    """Of the vote that is for the concept."""
    votes: int | None
    out_of: int | None
    conditions: list[dict[str, Any]]
    """Of S or the one hypothesis: each `condition`, the row's `value`, and whether it `holds`."""
    general: list[str] | None
    """The members of G that cover the row. None without a version space."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        lines = [visible(f"{self.target}: {self.verdict}")]
        if self.general is not None and (self.conditions or self.share):
            tally = percent(self.share) if self.votes is None else f"{self.votes:,} of {self.out_of:,}"
            lines.append(
                visible(f"Hypotheses that say {self.concept}: {tally}. The prediction is {self.prediction}.")
            )
        if self.conditions:
            lines += ["", "The hypothesis:" if self.general is None else "S, the most specific hypothesis:"]
        for one in self.conditions:
            lines.append(
                f"  meets   {one['condition']}"
                if one["holds"]
                else f"  misses  {one['condition']} (it is {one['value']})"
            )
        if self.general is not None and self.share < 1:
            lines += [
                "",
                "Members of G that cover the row:" if self.general else "No member of G covers the row.",
            ]
            lines += [f"  {member}" for member in self.general[:_MOST_MEMBERS_SHOWN]]
            lines += [f"  … and {n:,} more" for n in [len(self.general) - _MOST_MEMBERS_SHOWN] if n > 0]
        return "\n".join(lines)


def explain(model: ConceptModel, table: Table, locked: Any = ()) -> ConceptExplanation:
    _refuse_locks(locked)
    schema, rows, specific = model.schema, model.positions(table), model.specific or ()
    share = float(model.shares(rows)[0])
    vote, general = (
        {"verdict": model.answers[share == 1], "share": share, "votes": None, "out_of": None},
        None,
    )
    if isinstance(model, VersionSpaceModel):
        vote = model.vote(table).row(0, named=True)
        covering = np.flatnonzero(covers(model.general_boxes, rows[0]))
        general = [hypothesis_text(schema, model.general[at]) for at in covering]
    conditions = [
        {
            "condition": requirement_text(schema, one),
            "value": key_text(schema.columns[one.column], float(table.column(one.column)[0])),
            "holds": not missed,
        }
        for one, missed in zip(specific, _misses(model, rows)[0].tolist(), strict=True)
    ]
    prediction = schema.target.classes[model.decisions(table)[0]]
    fields: dict[str, Any] = {**vote, "conditions": conditions, "general": general}
    return ConceptExplanation(schema.target.name, prediction, concept=model.answers[1], **fields)


def reason_columns(model: ConceptModel, table: Table, locked: Any = ()) -> pl.DataFrame:
    """`reason` names the conditions of S, or of the one hypothesis, that each row misses."""
    _refuse_locks(locked)
    texts = np.array([requirement_text(model.schema, one) for one in model.specific or ()], object)
    patterns, alike = np.unique(_misses(model, model.positions(table)), axis=0, return_inverse=True)
    none_missed = "no example was positive" if model.specific is None else "meets every condition"
    reasons = [f"misses {'; '.join(texts[missed])}" if missed.any() else none_missed for missed in patterns]
    return pl.Series("reason", reasons, pl.String).gather(alike.ravel()).to_frame()


def _misses(model: ConceptModel, rows: np.ndarray) -> np.ndarray:
    """Rows by conditions."""
    specific = model.specific or ()
    return ~meets(model.space.box(specific), rows)[:, [one.column for one in specific]]


def _refuse_locks(locked: Any) -> None:
    if locked:
        raise OptionError("--lock limits a suggested change, which a concept does not give. Leave it out.")
