"""Hypotheses in words."""

from decimal import Decimal

from glasswood.data.schema import Schema
from glasswood.models.concepts.axes import Hypothesis, Requirement
from glasswood.models.wording import key_text, visible


def requirement_text(schema: Schema, one: Requirement) -> str:
    """Such as `sky is sunny` or `20 ≤ age < 45`."""
    column, low, high = schema.columns[one.column], one.low, one.high
    name = visible(column.name)
    if one.category is not None:
        return f"{name} is {key_text(column, one.category)}"
    if high is None:
        return (
            f"{name} {'≥' if low.inclusive else '>'} {key_text(column, low.key)}"
            if low
            else f"{name} is not blank"
        )
    if low == high:
        return f"{name} is {key_text(column, high.key)}"
    below = f"{name} {'≤' if high.inclusive else '<'} {key_text(column, high.key)}"
    return f"{key_text(column, low.key)} {'≤' if low.inclusive else '<'} {below}" if low else below


def hypothesis_text(schema: Schema, hypothesis: Hypothesis | None) -> str:
    if hypothesis is None:
        return "nothing"
    return " and ".join(requirement_text(schema, one) for one in hypothesis) or "anything"


def hypotheses_text(count: int, exact: bool = True) -> str:
    if count >= 10**15 or not exact:
        return f"about {Decimal(count):.2g} hypotheses"
    return f"{count:,} hypothes{'i' if count == 1 else 'e'}s"
