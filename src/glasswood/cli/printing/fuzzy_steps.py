"""Each node's arithmetic in Fuzzy ID3 or minimum ambiguity."""

from collections.abc import Sequence
from typing import Any

from glasswood.cli.terminal import grid, heading, paragraph, say
from glasswood.data.schema import Schema
from glasswood.learn.fuzzy.steps import FuzzyCandidate, FuzzyStep
from glasswood.models.fuzzy.wording import conditions_text, edge_text
from glasswood.models.wording import count_text, label_text, listing, visible

_NAMED = 8


def print_fuzzy_steps(schema: Schema, steps: Sequence[FuzzyStep]) -> None:
    recipe = steps[0].recipe
    heading("Steps, before any pruning" if recipe.prunes else "Steps")
    if recipe.measure == "entropy":
        joined = "least" if recipe.by_min else "product"
        paragraph(f"A row counts by the {joined} of its memberships along the path. Entropy is in bits.")
    else:
        paragraph(
            f"Ambiguity takes memberships below α = {recipe.cut:.6g} as 0: the terms' at the root, "
            "and below it the branch's. Mass and truth levels are uncut."
        )
    for step in steps:
        say()
        paragraph(f"{_path_text(schema, step)}: {_figures_text(schema, step)}.{_ending_text(step)}")
        if step.candidates:
            by_entropy = recipe.measure == "entropy"
            header = [
                "  variable",
                "gain" if by_entropy else "ambiguity",
                "",
                f"share of the mass × {recipe.measure}",
            ]
            grid([header, *(_cells(schema, step, one) for one in step.candidates)], (0, 2, 3))


def fuzzy_steps_as_data(schema: Schema, steps: Sequence[FuzzyStep]) -> list[dict[str, Any]]:
    return [
        {
            "path": _path_text(schema, step),
            "mass": step.weight,
            "stats": step.stats.tolist(),
            "criterion": step.recipe.measure,
            "impurity": step.measure,
            "candidates": [
                {
                    "test": one.variable,
                    "impurity": one.score,
                    "gain": step.measure - one.score,
                    "terms": [
                        {"term": edge_text(schema, term, _NAMED), "share": share, "impurity": measure}
                        for term, share, measure in one.parts
                    ],
                }
                for one in step.candidates
            ],
            "winner": step.winner,
            "leaf_because": step.ending,
        }
        for step in steps
    ]


def _path_text(schema: Schema, step: FuzzyStep) -> str:
    return conditions_text(schema, step.path, _NAMED) if step.path else "All rows"


def _figures_text(schema: Schema, step: FuzzyStep) -> str:
    if not step.weight:
        return "no rows"
    by_entropy = step.recipe.measure == "entropy"
    levels = step.stats / ((step.stats.sum() or 1) if by_entropy else step.weight)
    pairs = zip(schema.target.classes, levels.tolist(), strict=True)
    named = ", ".join(f"{label_text(label)} {level:.4f}" for label, level in pairs if level)
    figures = (f"mass {count_text(step.weight)}", f"{'shares' if by_entropy else 'truth'} {named}")
    return "; ".join([*figures, f"{step.recipe.measure} {step.measure:.4f}"])


def _ending_text(step: FuzzyStep) -> str:
    recipe = step.recipe
    reasons = {
        "empty": "it takes its parent's answer",
        "true enough": f"a class reaches β = {recipe.beta:g}",
        "few rows": f"its mass is below {count_text(recipe.min_split)}",
        "depth": "the depth is at its limit",
        "no variable": "no variable is left to divide it",
        "no gain": "no test gains enough" if recipe.measure == "entropy" else "no test lowers the ambiguity",
        "leaves": "the leaves are at their limit",
    }
    return f" A leaf: {reasons[step.ending]}." if step.ending else ""


def _cells(schema: Schema, step: FuzzyStep, candidate: FuzzyCandidate) -> list[str]:
    figure = max(0.0, step.measure - candidate.score) if step.recipe.measure == "entropy" else candidate.score
    parts = [f"{edge_text(schema, term, 2)} {share:.2f} × {own:.4f}" for term, share, own in candidate.parts]
    mark = "←" if candidate.variable == step.winner else ""
    return [f"  {visible(candidate.variable)}", f"{figure:.4f}", mark, listing(parts, "and", _NAMED)]
