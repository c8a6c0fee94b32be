"""AdaBoost's rounds, and a forest's out-of-bag score."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from glasswood.cli.terminal import grid, heading, paragraph, say
from glasswood.data.schema import Schema
from glasswood.learn.ensembles.adaboost import Round
from glasswood.models.ensembles.model import Ensemble, ForestModel
from glasswood.models.wording import listing, percent, visible

_COLUMNS_NAMED = 3


def print_steps(model: Ensemble, steps: Sequence[Round]) -> None:
    heading("Steps")
    if not steps:
        paragraph("A forest records no steps. Use --model cart --steps to see how one tree grows.")
        return
    paragraph(
        "With K classes, a tree's weight is ln((1 − error) / error) + ln(K − 1), times the learning rate. "
        "The weights of the rows that it missed are multiplied by exp(weight)."
    )
    say()
    rows = [
        [
            str(number),
            f"{step.error:.4f}",
            f"{step.weight:.4f}",
            percent(step.training_error, 1),
            listing([visible(name) for name in _names(model.schema, step)], "and", _COLUMNS_NAMED)
            if step.columns
            else "",
        ]
        for number, step in enumerate(steps, 1)
    ]
    grid([["round", "error", "weight", "training error", "tests"], *rows], (4,))


def steps_as_data(schema: Schema, steps: Sequence[Round]) -> list[dict[str, Any]]:
    return [
        {"round": number, **asdict(step), "columns": _names(schema, step)}
        for number, step in enumerate(steps, 1)
    ]


def as_data(model: Ensemble) -> dict[str, Any]:
    names = (column.name for column in model.schema.columns)
    return {
        "n_leaves": model.n_leaves,
        "importances": dict(zip(names, model.importances.tolist(), strict=True)),
        "out_of_bag": model.out_of_bag if isinstance(model, ForestModel) else None,
    }


def _names(schema: Schema, step: Round) -> list[str]:
    return [schema.columns[column].name for column in step.columns]
