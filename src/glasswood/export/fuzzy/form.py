"""A fuzzy model as its distinct conditions, and its printed rules as lists of them."""

from dataclasses import dataclass, replace

import numpy as np

from glasswood.data.schema import Schema
from glasswood.errors import ExportError
from glasswood.export.form import Choice, guard_of, is_blank
from glasswood.models.conditions import OneOf
from glasswood.models.fuzzy.conditions import Is
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.fuzzy.terms import Given, Slope, Term


@dataclass(frozen=True)
class Graded:
    """A degree that is worked out from a number or a date."""

    column: int
    blank: float
    sides: tuple[tuple[Slope, bool], ...]
    """Slopes, each with whether it rises. The degree is their least or, with none, the number itself."""


Degree = Graded | Choice
"""A choice gives numbers."""


@dataclass(frozen=True)
class Lowered:
    conditions: list[Is]
    degrees: list[Degree]
    """One for each condition."""
    rules: list[list[int]]
    """Each rule's conditions, by position."""
    given: list[int]
    """The columns that hold memberships, where `predict` refuses a number outside 0 to 1."""


def lowered(model: FuzzyModel) -> Lowered:
    places: dict[Is, int] = {}
    rules = [[places.setdefault(one, len(places)) for one in rule.conditions] for rule in model.fuzzy_rules]
    degrees = [_degree(model.schema, condition) for condition in places]
    given = {degree.column for degree in degrees if isinstance(degree, Graded) and not degree.sides}
    return Lowered(list(places), degrees, rules, sorted(given))


def _degree(schema: Schema, condition: Is) -> Degree:
    index, term, column = condition.column, condition.term, schema.columns[condition.column]
    if_blank = (guard_of(schema, is_blank(index)), float(condition.blank))
    if not isinstance(term, Term | Given):
        if condition.blank in (0, 1):
            return Choice(((guard_of(schema, replace(term, blank=bool(condition.blank))), 1.0),), 0.0)
        return Choice((if_blank, (guard_of(schema, replace(term, blank=False)), 1.0)), 0.0)
    if column.categories:
        degrees = term.degrees(np.arange(len(column.categories), dtype=float))
        cases = (
            (guard_of(schema, OneOf(index, frozenset(np.flatnonzero(degrees == degree).tolist()))), degree)
            for degree in np.unique(degrees[degrees > 0]).tolist()
        )
        return Choice((if_blank, *cases), 0.0)
    if isinstance(term, Given):
        return Graded(index, float(condition.blank), ())
    sides = tuple((slope, rises) for slope, rises in ((term.rise, True), (term.fall, False)) if slope)
    if not sides:
        return Choice((if_blank,), 1.0)
    if column.wide:
        raise ExportError(
            f"The terms of {column.name!r} lie on integers past 2**53, which exported code cannot grade. "
            "Give that column as floating-point numbers, and train again."
        )
    return Graded(index, float(condition.blank), sides)
