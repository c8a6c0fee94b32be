"""The wording of fuzzy conditions and terms, on top of `models.wording`."""

from collections.abc import Sequence
from dataclasses import replace

from glasswood.data.schema import MICROSECONDS_A_DAY, Column, Schema
from glasswood.models import wording
from glasswood.models.fuzzy.conditions import Is
from glasswood.models.fuzzy.terms import Given, Slope, Term
from glasswood.models.wording import key_text, visible


def degree_text(degree: float) -> str:
    """Four decimals, but never 0 unless it is."""
    return f"{degree:.1e}" if 0 < degree < 5e-5 else f"{degree:.4f}"


def variable_name(schema: Schema, condition: Is) -> str:
    term = condition.term
    return visible(term.variable if isinstance(term, Given) else schema.columns[condition.column].name)


def edge_text(schema: Schema, condition: Is, limit: int | None = None) -> str:
    """A condition without its column's name, such as `low` or `red or blue`."""
    term = condition.term
    if isinstance(term, Term | Given):
        return visible(term.name) + _blank_text(schema, condition)
    return wording.edge_text(schema, replace(term, blank=condition.blank == 1), limit)


def condition_text(schema: Schema, condition: Is, limit: int | None = None) -> str:
    """A whole condition, such as `age is at most medium`."""
    term = condition.term
    if isinstance(term, Term | Given):
        return f"{variable_name(schema, condition)} is {edge_text(schema, condition)}"
    return wording.condition_text(schema, replace(term, blank=condition.blank == 1), limit)


def conditions_text(schema: Schema, conditions: Sequence[Is], limit: int | None = None) -> str:
    return " and ".join(condition_text(schema, condition, limit) for condition in conditions) or "always"


def _blank_text(schema: Schema, condition: Is) -> str:
    return " (or blank)" if condition.blank == 1 and schema.columns[condition.column].has_blanks else ""


def term_text(column: Column, term: Term) -> str:
    """A term's shape in the column's own values, such as `rises from 10 to 20, falls from 20 to 35`."""
    rise, fall = term.rise, term.fall
    if rise and fall and rise.curve == fall.curve == "gaussian" and rise.top == fall.top:
        spreads = dict.fromkeys(_spread_text(column, slope) for slope in (rise, fall))
        return f"a bell at {point_text(column, rise.top)} with σ = {' below and '.join(spreads)}" + (
            " above" * (len(spreads) > 1)
        )
    sides = (("rises", term.rise), ("falls", term.fall))
    return ", ".join(_slope_text(column, verb, slope) for verb, slope in sides if slope) or "any value"


def _slope_text(column: Column, verb: str, slope: Slope) -> str:
    low, high = (point_text(column, key) for key in sorted((slope.foot, slope.top)))
    if slope.foot == slope.top:
        return f"{'from' if verb == 'rises' else 'up to'} {low}"
    if slope.curve == "gaussian":
        way = "rises to" if verb == "rises" else "falls from"
        return f"{way} {point_text(column, slope.top)} as a bell with σ = {_spread_text(column, slope)}"
    manner = {"linear": "", "smooth": " smoothly", "sigmoid": " as a sigmoid"}[slope.curve]
    return f"{verb}{manner} from {low} to {high}"


def _spread_text(column: Column, slope: Slope) -> str:
    spread = abs(slope.top - slope.foot)
    return f"{spread / MICROSECONDS_A_DAY:.6g} days" if column.kind == "date" else f"{spread:.6g}"


def point_text(column: Column, key: float) -> str:
    """A point of a term, which on an ordered column may lie between two values or beyond the ends."""
    if column.kind == "ordered" and not (key.is_integer() and 0 <= key < len(column.categories)):
        return f"rank {key + 1:g}"
    return key_text(column, key)
