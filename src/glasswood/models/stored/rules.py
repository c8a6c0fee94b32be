"""A rule list in the model file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from glasswood.errors import ModelFileError
from glasswood.models.conditions import Condition, Interval, OneOf
from glasswood.models.results import Record
from glasswood.models.rule_model import RuleModel
from glasswood.models.rules import Rule
from glasswood.models.stored.terms import Outcome, Terms, Threshold, outcome_arrays, outcome_fields, require


class _Condition(Record, frozen=True, tag_field="type"):
    column: str


class Range(_Condition, frozen=True, tag="range"):
    above: Threshold | None = None
    at_most: Threshold | None = None
    or_blank: bool = False


class AnyOf(_Condition, frozen=True, tag="one-of"):
    categories: list[str]
    or_blank: bool = False


class NoneOf(AnyOf, frozen=True, tag="none-of"):
    pass


class IsBlank(_Condition, frozen=True, tag="is-blank"):
    pass


class NotBlank(_Condition, frozen=True, tag="not-blank"):
    pass


StoredCondition = Range | AnyOf | NoneOf | IsBlank | NotBlank


class StoredRule(Outcome, frozen=True):
    number: int
    conditions: list[StoredCondition]
    node: int | None = None


class StoredRules(Record, frozen=True, tag_field="kind", tag="rules"):
    rules: list[StoredRule]


Body = StoredRules


def stored(terms: Terms, model: RuleModel) -> Body:
    return stored_rules(terms, model.ordered_rules)


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> RuleModel:
    return RuleModel(ordered_rules=restored_rules(terms, body), **shared)


def stored_rules(terms: Terms, rules: Sequence[Rule]) -> StoredRules:
    arrays = (np.array([getattr(rule, name) for rule in rules]) for name in ("stats", "value", "weight"))
    return StoredRules(
        [
            StoredRule(
                int(rule.number),
                [stored_condition(terms, condition) for condition in rule.conditions],
                None if rule.node is None else int(rule.node),
                **outcome,
            )
            for rule, outcome in zip(rules, outcome_fields(terms.schema, *arrays), strict=True)
        ]
    )


def stored_condition(terms: Terms, condition: Condition) -> StoredCondition:
    column, blank = terms.schema.columns[condition.column], bool(condition.blank)
    if isinstance(condition, Interval):
        low, high = (
            None if key is None else terms.threshold(column, key) for key in (condition.low, condition.high)
        )
        return Range(column.name, low, high, blank)
    if not condition.categories and condition.negated != blank:
        return IsBlank(column.name) if blank else NotBlank(column.name)
    names = [column.categories[category] for category in sorted(condition.categories)]
    return (NoneOf if condition.negated else AnyOf)(column.name, names, blank)


def restored_rules(terms: Terms, stored: StoredRules) -> tuple[Rule, ...]:
    require(stored.rules and not stored.rules[-1].conditions, "the last rule must have no conditions")
    require(all(0 < rule.number < 2**31 for rule in stored.rules), "a rule's number is out of range")
    rules = []
    for rule, stats, value, weight in zip(
        stored.rules, *outcome_arrays(terms.schema, stored.rules), strict=True
    ):
        try:
            conditions = tuple(restored_condition(terms, condition) for condition in rule.conditions)
        except ModelFileError as error:
            raise ModelFileError(f"in rule {rule.number}, {error}") from None
        rules.append(Rule(rule.number, conditions, stats, value, float(weight), rule.node))
    return tuple(rules)


def restored_condition(terms: Terms, stored: StoredCondition) -> Condition:
    position, column = terms.column(stored.column)
    if isinstance(stored, Range):
        bounds = (stored.above, stored.at_most)
        require(bounds != (None, None), "a range has no bound")
        low, high = (None if bound is None else terms.key(column, bound) for bound in bounds)
        return Interval(position, low, high, stored.or_blank)
    if isinstance(stored, AnyOf):
        categories = frozenset(terms.categories(column, stored.categories))
        return OneOf(position, categories, isinstance(stored, NoneOf), stored.or_blank)
    return OneOf(position, frozenset(), isinstance(stored, NotBlank), isinstance(stored, IsBlank))
