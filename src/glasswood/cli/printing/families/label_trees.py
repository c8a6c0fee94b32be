"""The multi-label tree's arithmetic, node by node, and what --json adds for it and the forest."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from glasswood.cli.printing.steps import figure, path_text, test_text
from glasswood.cli.terminal import grid, heading, paragraph, say
from glasswood.data.schema import Schema
from glasswood.learn.multilabel.tree.steps import LabelStep
from glasswood.models.model import Model
from glasswood.models.outcome import rows_text
from glasswood.models.wording import count_text, member_text

_MOST_LABELS = 12
_MOST_COLUMNS = 12


def print_steps(model: Model, steps: Sequence[LabelStep]) -> None:
    schema = model.schema
    heading("Steps, before any pruning")
    if not steps:
        paragraph(f"--model {model.training.learner} records no steps.")
        return
    paragraph("A node's entropy is the sum, over the labels, of the entropy of having that label or not.")
    for step in steps:
        say()
        commonest = np.sort(
            np.argsort(-step.stats, kind="stable")[: min(_MOST_LABELS, np.count_nonzero(step.stats))]
        )
        counts = [
            f"{count_text(step.stats[at])} {member_text(schema.target.classes[at])}" for at in commonest
        ]
        terms = list(map(figure, step.entropies[commonest]))
        if n_more := np.count_nonzero(step.stats) - len(commonest):
            counts.append(f"{n_more:,} more {'label' if n_more == 1 else 'labels'}")
            terms.append(figure(step.impurity - step.entropies[commonest].sum()))
        working = f"{' + '.join(terms)} = " * (len(terms) > 1 and step.impurity > 0)
        paragraph(
            f"{path_text(schema, step)}: {rows_text(step.weight)} ({', '.join(counts) or 'no labels'}); "
            f"entropy {working}{figure(step.impurity)}.{' A leaf.' * (step.winner is None)}"
        )
        best = sorted(step.candidates, key=lambda one: (one.column != step.winner, -one.gain))
        if best:
            shown = sorted(best[:_MOST_COLUMNS], key=lambda one: one.column)
            rows = [
                [f"  {test_text(schema, one)}", figure(one.gain), "← chosen" * (one.column == step.winner)]
                for one in shown
            ]
            grid([["  column", "gain", ""], *rows], (0, 2))
        if len(best) > _MOST_COLUMNS:
            say(f"  … and {len(best) - _MOST_COLUMNS:,} more that gain no more than these.")


def steps_as_data(schema: Schema, steps: Sequence[LabelStep]) -> list[dict[str, Any]]:
    return [
        {
            "path": path_text(schema, step),
            "weight": step.weight,
            "labels": [
                {"label": schema.target.classes[at], "count": count, "entropy": entropy}
                for at, (count, entropy) in enumerate(
                    zip(step.stats.tolist(), step.entropies.tolist(), strict=True)
                )
                if count
            ],
            "criterion": step.criterion,
            "impurity": float(step.impurity),
            "candidates": [{"test": test_text(schema, one), "gain": one.gain} for one in step.candidates],
            "winner": None if step.winner is None else schema.columns[step.winner].name,
        }
        for step in steps
    ]


def as_data(model: Any) -> dict[str, Any]:
    names = (model.schema.columns[index].name for index in model.used_columns)
    own = {"smoothing": model.smoothing} if model.has_rules else {"out_of_bag": model.out_of_bag}
    importances = dict(zip(names, model.importances[model.used_columns].tolist(), strict=True))
    return {"n_leaves": model.n_leaves, "thresholds": model.thresholds, "importances": importances, **own}
