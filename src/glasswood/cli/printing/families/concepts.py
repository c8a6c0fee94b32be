"""What the command line prints of a concept, beside its text."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from glasswood.cli.terminal import grid, heading, paragraph
from glasswood.data.schema import Schema
from glasswood.models.concepts.model import ConceptModel, VersionSpaceModel
from glasswood.models.concepts.wording import hypotheses_text, hypothesis_text

_MOST_MEMBERS = 30


def print_steps(model: ConceptModel, steps: Sequence[Any]) -> None:
    if not isinstance(model, VersionSpaceModel):
        heading("Steps")
        rows = [[f"{one.row:,}" if one.row else "", one.action, one.hypothesis] for one in steps]
        grid([["row", "action", "hypothesis"], *rows], (1, 2))
        return
    for step in steps:
        left = "" if step.hypotheses is None else f": {hypotheses_text(step.hypotheses)} left"
        heading(f"After row {step.row:,} ({'positive' if step.positive else 'negative'}){left}")
        paragraph(step.S, "S")
        for place, member in enumerate(step.G[:_MOST_MEMBERS]):
            paragraph(member, " " if place else "G")
        if len(step.G) > _MOST_MEMBERS:
            paragraph(f"… and {len(step.G) - _MOST_MEMBERS:,} more, which --json lists", " ")


def steps_as_data(schema: Schema, steps: Sequence[Any]) -> list[dict[str, Any]]:
    return list(map(asdict, steps))


def as_data(model: ConceptModel) -> dict[str, Any]:
    concept = {"positive": None if model.positive is None else model.schema.target.classes[model.positive]}
    if isinstance(model, VersionSpaceModel):
        return concept | {"S": model.S, "G": model.G, "hypotheses": model.n_hypotheses}
    return concept | {"hypothesis": hypothesis_text(model.schema, model.specific)}
