"""Which of a fuzzy model's rules fire for a row, and how strongly."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.schema import UNSEEN, Label
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.explain.explanation import Cell, cell_of, plain_value
from glasswood.models.fuzzy.conditions import Is
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.fuzzy.notes import inference_sentences
from glasswood.models.fuzzy.terms import Given
from glasswood.models.fuzzy.wording import condition_text, conditions_text, degree_text
from glasswood.models.wording import label_text, listing, percent, rough_number, visible

_RULES_SHOWN = 10
_CLASSES_SHOWN = 8
_CATEGORIES_NAMED = 8
_CELLS_A_BLOCK = 1 << 22


@dataclass(frozen=True)
class Met:
    """A condition in words, the row's cell, and how far the cell meets it."""

    text: str
    cell: Cell
    degree: float
    is_given: bool
    """The cell is itself the degree."""


@dataclass(frozen=True)
class Firing:
    rule: int
    strength: float
    conditions: tuple[Met, ...]
    prediction: Label
    gives: dict[Label, float]
    """What the rule offers each class: its strength times its share or truth level. Empty in regression."""


@dataclass(frozen=True, repr=False)
class FuzzyExplanation:
    target: str
    prediction: Label
    degrees: dict[Label, float]
    probabilities: dict[Label, float]
    """Both are empty in regression."""
    fired: tuple[Firing, ...]
    """Every rule with a strength above 0, the strongest first."""
    fallback: str | None
    """Where no rule fired, the answer and its source."""
    method: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Plain data that JSON can hold."""
        return {
            "target": self.target,
            "prediction": self.prediction,
            "degrees": _by_name(self.degrees),
            "probabilities": _by_name(self.probabilities),
            "fallback": self.fallback is not None,
            "fired": [
                {
                    "rule": one.rule,
                    "strength": one.strength,
                    "prediction": one.prediction,
                    "gives": _by_name(one.gives),
                    "conditions": [
                        {
                            "column": m.cell.column,
                            "value": plain_value(m.cell),
                            "text": m.text,
                            "degree": m.degree,
                        }
                        for m in one.conditions
                    ],
                }
                for one in self.fired
            ],
        }

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield f"{visible(self.target)} = {self._said(self.prediction)}"
        if self.fallback:
            yield from ("", f"No rule fires, so this is the fallback: {self.fallback}.")
            return
        if self.degrees:
            yield f"  degrees        {_ranked(self.degrees, degree_text)}"
            yield f"  probabilities  {_ranked(self.probabilities, percent)}"
        for one in self.fired[:_RULES_SHOWN]:
            yield from ("", f"Rule {one.rule} fires at {degree_text(one.strength)}")
            for met in one.conditions:
                shown = "" if met.is_given and met.cell.value is not None else f"  ({met.cell.text})"
                yield f"  {degree_text(met.degree)}  {met.text}{shown}"
            yield f"  gives {_ranked(one.gives, degree_text) if one.gives else self._said(one.prediction)}"
        if rest := self.fired[_RULES_SHOWN:]:
            yield from ("", f"{len(rest):,} more fire at {degree_text(rest[0].strength)} or less.")
        yield from ("", *self.method)

    def _said(self, prediction: Label) -> str:
        return label_text(prediction) if self.probabilities else rough_number(float(prediction))


def _by_name(figures: dict[Label, float]) -> dict[str, float]:
    return {str(label): figure for label, figure in figures.items()}


def _ranked(figures: dict[Label, float], text: Any) -> str:
    highest_first = sorted(figures.items(), key=lambda item: -item[1])
    return listing(
        [f"{label_text(label)} {text(one)}" for label, one in highest_first], "and", _CLASSES_SHOWN
    )


def check_unlocked(locked: Any) -> None:
    if locked:
        raise OptionError(
            "A fuzzy model's reasons suggest no changes, so nothing can be locked. Leave it out."
        )


def fuzzy_explanation(model: FuzzyModel, table: Table) -> FuzzyExplanation:
    """For a table of one row."""
    classes, rules = model.schema.target.classes, model.rules()
    degrees, strengths = model.degrees(table, 1), model.strengths(table)[0]
    values = model.values_of(degrees)
    decision = model.decide(values)[0]
    fired = []
    for at in np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)].tolist():
        gives = zip(classes, (strengths[at] * model.consequents[at]).tolist(), strict=False)
        conditions = tuple(_met(model, table, one) for one in model.fuzzy_rules[at].conditions)
        offers = {label: degree for label, degree in gives if degree}
        fired.append(Firing(rules[at].number, float(strengths[at]), conditions, rules[at].prediction, offers))
    return FuzzyExplanation(
        target=model.schema.target.name,
        prediction=classes[decision] if classes else float(decision),
        degrees=dict(zip(classes, degrees[0].tolist(), strict=False)),
        probabilities=dict(zip(classes, values[0].tolist(), strict=False)),
        fired=tuple(fired),
        fallback=model.fallback_text if model.unfired(degrees)[0] else None,
        method=tuple(inference_sentences(model)),
    )


def _met(model: FuzzyModel, table: Table, condition: Is) -> Met:
    column, keys = model.schema.columns[condition.column], table.column(condition.column)
    text = condition_text(model.schema, condition, _CATEGORIES_NAMED)
    if column.kind == "categorical" and keys[0] == UNSEEN:
        text += ", which takes new categories"
    degree = float(condition.degrees(keys)[0])
    return Met(text, cell_of(column, float(keys[0])), degree, isinstance(condition.term, Given))


def fuzzy_reason_columns(model: FuzzyModel, table: Table) -> pl.DataFrame:
    """For each row, the rule that gives the prediction most; blank where none fires."""
    rules, step = model.fuzzy_rules, _CELLS_A_BLOCK // model.n_rules + 1
    blocks = []
    for start in range(0, max(1, table.n_rows), step):
        block = table.take(np.arange(start, min(start + step, table.n_rows)))
        offers = strengths = model.strengths(block)
        if model.schema.target.is_classification:
            offers = strengths * model.consequents.T[model.decisions(block, 1)]
        best = np.where(offers.any(axis=1), offers.argmax(axis=1), strengths.argmax(axis=1))
        blocks.append((best, strengths[np.arange(len(best)), best], np.count_nonzero(strengths, axis=1)))
    best, strength, n_fired = (np.concatenate(part) for part in zip(*blocks, strict=True))
    described = {
        "rule": [*(rule.number for rule in rules), None],
        "reason": [*(conditions_text(model.schema, rule.conditions) for rule in rules), "no rule fires"],
        "support": [*(rule.weight for rule in rules), None],
    }
    if model.schema.target.is_classification:
        described["truth"] = [*(rule.truth for rule in rules), None]
    frame = pl.DataFrame(described)[np.where(n_fired, best, len(rules))]
    return frame.with_columns(pl.Series("strength", strength), pl.Series("rules_fired", n_fired))
