"""Each node's arithmetic, as the grower recorded it."""

from collections.abc import Sequence
from typing import Any

from glasswood.cli.terminal import grid, heading, paragraph, say
from glasswood.data.schema import Schema
from glasswood.learn.options import Candidate, Step
from glasswood.models.conditions import merged
from glasswood.models.families import family_part
from glasswood.models.model import Model
from glasswood.models.outcome import rows_text
from glasswood.models.tree import MEAN, WEIGHT
from glasswood.models.wording import conditions_text, count_text, key_text, label_text, rough_number, visible

_IMPURITIES = {"entropy": "entropy", "gini": "Gini", "squared_error": "variance"}


def print_steps(model: Model, steps: Sequence[Any]) -> None:
    schema = model.schema
    if own := family_part(__package__, model, "print_steps"):
        own(model, steps)
        return
    if steps and not isinstance(steps[0], Step):
        from glasswood.cli.printing.fuzzy_steps import print_fuzzy_steps

        print_fuzzy_steps(schema, steps)
        return
    heading("Steps, before any pruning")
    if not steps:
        paragraph(f"--model {model.training.learner} records no steps.")
    if model.costs is not None:
        paragraph("Here each row is weighted by the cost of missing its class; the tree has the true counts.")
        say()
    for place, step in enumerate(steps):
        if place:
            say()
        impurity = f"{_IMPURITIES[step.criterion]} {figure(step.impurity)}"
        ending = " A leaf." if step.winner is None else ""
        paragraph(f"{path_text(schema, step)}: {_rows_text(schema, step)}; {impurity}.{ending}")
        if step.candidates:
            header = ["  column", "gain", "split info", "gain ratio", ""]
            rows = [header, *(_candidate_cells(schema, step, one) for one in step.candidates)]
            grid(rows if schema.target.is_classification else [[*row[:2], row[4]] for row in rows], (0, 4))


def steps_as_data(model: Model, steps: Sequence[Any]) -> list[dict[str, Any]]:
    schema = model.schema
    if own := family_part(__package__, model, "steps_as_data"):
        return own(schema, steps)
    if steps and not isinstance(steps[0], Step):
        from glasswood.cli.printing.fuzzy_steps import fuzzy_steps_as_data

        return fuzzy_steps_as_data(schema, steps)
    return [
        {
            "path": path_text(schema, step),
            "stats": step.stats.tolist(),
            "criterion": step.criterion,
            "impurity": float(step.impurity),
            "candidates": [
                {
                    "test": test_text(schema, one),
                    "gain": float(one.gain),
                    "split_info": float(one.split_info),
                }
                for one in step.candidates
            ],
            "winner": None if step.winner is None else schema.columns[step.winner].name,
        }
        for step in steps
    ]


def path_text(schema: Schema, step: Step) -> str:
    return conditions_text(schema, merged(step.path), 8) if step.path else "All rows"


def _rows_text(schema: Schema, step: Step) -> str:
    if not schema.target.is_classification:
        return f"{rows_text(step.stats[WEIGHT])}, mean {rough_number(step.stats[MEAN])}"
    pairs = zip(step.stats.tolist(), schema.target.classes, strict=True)
    counts = ", ".join(f"{count_text(weight)} {label_text(label)}" for weight, label in pairs if weight)
    return f"{rows_text(step.stats.sum())} ({counts})" if counts else "no rows"


def test_text(schema: Schema, candidate: Candidate) -> str:
    column, threshold = schema.columns[candidate.column], candidate.threshold
    if threshold is None:
        return visible(column.name)
    test = "is blank" if threshold == float("inf") else f"≤ {key_text(column, threshold)}"
    return f"{visible(column.name)} {test}"


def _candidate_cells(schema: Schema, step: Step, candidate: Candidate) -> list[str]:
    ratio = figure(candidate.gain / candidate.split_info) if candidate.split_info > 0 else "–"
    reason = "chosen"
    if step.by_ratio:
        reason = "best ratio among gains of at least the average"
    elif candidate.column == step.winner and candidate.gain < 0.999 * max(
        one.gain for one in step.candidates
    ):
        reason = "chosen by the search, not by its own gain"
    mark = f"← {reason}" if candidate.column == step.winner else ""
    return [
        f"  {test_text(schema, candidate)}",
        figure(candidate.gain),
        figure(candidate.split_info),
        ratio,
        mark,
    ]


def figure(number: float) -> str:
    return (
        f"{abs(number) if abs(number) < 5e-5 else number:.4f}" if abs(number) < 1000 else rough_number(number)
    )
