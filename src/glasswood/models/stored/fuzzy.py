"""A fuzzy tree in the model file: its terms once, then nodes whose conditions name them."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from glasswood.errors import ModelFileError
from glasswood.models.fuzzy.conditions import Inference, Is, Vocabulary
from glasswood.models.fuzzy.model import Conclusion, FuzzyModel, bare_tree
from glasswood.models.fuzzy.rules import FuzzyRule
from glasswood.models.fuzzy.terms import Curve, Given, Slope, Term, span, span_of
from glasswood.models.results import Record
from glasswood.models.stored.rules import StoredCondition, restored_condition, stored_condition
from glasswood.models.stored.terms import (
    Number,
    Outcome,
    Terms,
    number,
    outcome_arrays,
    outcome_fields,
    require,
)
from glasswood.models.stored.trees import check_shape

Degree = Annotated[float, Meta(ge=0, le=1)]


class StoredSlope(Record, frozen=True):
    foot: float
    top: float
    curve: Curve


class StoredTerm(Record, frozen=True):
    column: str
    name: str
    rise: StoredSlope | None = None
    fall: StoredSlope | None = None


class _Graded(Record, frozen=True, tag_field="type"):
    blank: Degree


class IsTerm(_Graded, frozen=True, tag="term"):
    column: str
    term: str
    through: str | None = None


class IsGiven(_Graded, frozen=True, tag="given"):
    column: str
    variable: str
    term: str


class IsCrisp(_Graded, frozen=True, tag="crisp"):
    test: StoredCondition


StoredIs = IsTerm | IsGiven | IsCrisp


class FuzzyNode(Outcome, frozen=True):
    id: int
    condition: StoredIs | None = None
    children: tuple[int, ...] = ()
    gain: Number = 0.0


class StoredFuzzyRule(Outcome, frozen=True):
    conditions: list[StoredIs]


class StoredFuzzy(Record, frozen=True, tag_field="kind", tag="fuzzy-tree"):
    inference: Inference
    conclusion: Conclusion
    terms: list[StoredTerm]
    nodes: list[FuzzyNode]
    sharpness: Annotated[int, Meta(ge=1, le=16)] = 1
    simplified: list[StoredFuzzyRule] | None = None


Body = StoredFuzzy


def restored(names: Terms, body: Body, shared: dict[str, Any]) -> FuzzyModel:
    return FuzzyModel(**_restored_fields(names, body), **shared)


def stored(names: Terms, model: FuzzyModel) -> StoredFuzzy:
    schema, tree = model.schema, model.tree
    terms = [
        StoredTerm(schema.columns[column].name, term.name, _stored_slope(term.rise), _stored_slope(term.fall))
        for column, own in sorted(model.terms.items())
        for term in own
    ]
    outcomes = outcome_fields(schema, tree.stats, tree.value, tree.weight)
    nodes = [
        FuzzyNode(
            node,
            _stored(names, model.terms, edge) if edge else None,
            tuple(tree.children(node)),
            number(float(tree.gain[node])),
            **outcome,
        )
        for node, (edge, outcome) in enumerate(zip(model.edges, outcomes, strict=True))
    ]
    simplified = None
    if rules := model.simplified:
        arrays = (np.array([getattr(rule, name) for rule in rules]) for name in ("stats", "value", "weight"))
        simplified = [
            StoredFuzzyRule([_stored(names, model.terms, one) for one in rule.conditions], **outcome)
            for rule, outcome in zip(rules, outcome_fields(schema, *arrays), strict=True)
        ]
    return StoredFuzzy(model.inference, model.conclusion, terms, nodes, int(model.sharpness), simplified)


def _stored_slope(slope: Slope | None) -> StoredSlope | None:
    return StoredSlope(float(slope.foot), float(slope.top), slope.curve) if slope else None


def _stored(names: Terms, terms: Vocabulary, condition: Is) -> StoredIs:
    name, term, blank = names.schema.columns[condition.column].name, condition.term, float(condition.blank)
    if isinstance(term, Given):
        return IsGiven(blank, name, term.variable, term.name)
    if not isinstance(term, Term):
        return IsCrisp(blank, stored_condition(names, term))
    own = terms[condition.column]
    first, last = span_of(own, term)
    return IsTerm(blank, name, own[first].name, None if first == last else own[last].name)


def _restored_fields(names: Terms, stored: StoredFuzzy) -> dict[str, Any]:
    """The fields that a `FuzzyModel` adds to every model's."""
    nodes, terms = stored.nodes, _restored_terms(names, stored.terms)
    check_shape(nodes)
    require(
        all((node.condition is None) == (node.id == 0) for node in nodes),
        "every node but the root needs a condition",
    )
    require(
        names.schema.target.is_classification or stored.conclusion == "shares",
        "rules that predict a number have no truth level",
    )
    edges = tuple(_restored(names, terms, node.condition) if node.condition else None for node in nodes)
    stats, value, weight = outcome_arrays(names.schema, nodes)
    n_children, gain = [len(node.children) for node in nodes], [float(node.gain) for node in nodes]
    simplified = None
    if stored.simplified is not None:
        require(stored.simplified, "the list of simplified rules is empty")
        rows = zip(stored.simplified, *outcome_arrays(names.schema, stored.simplified), strict=True)
        simplified = tuple(
            FuzzyRule(at, tuple(_restored(names, terms, one) for one in rule.conditions), own, said, float(w))
            for at, (rule, own, said, w) in enumerate(rows, 1)
        )
    return {
        "tree": bare_tree(n_children, edges, stats, value, weight, gain),
        "edges": edges,
        "terms": terms,
        "inference": stored.inference,
        "conclusion": stored.conclusion,
        "sharpness": stored.sharpness,
        "simplified": simplified,
    }


def _restored_terms(names: Terms, stored: list[StoredTerm]) -> Vocabulary:
    terms: dict[int, dict[str, Term]] = {}
    for one in stored:
        position, column = names.column(one.column)
        require(not column.is_unordered, f"the column {column.name!r} has categories, and so no slopes")
        own = terms.setdefault(position, {})
        require(one.name not in own, f"the column {column.name!r} has two terms named {one.name!r}")
        own[one.name] = Term(one.name, _restored_slope(one.rise, 1), _restored_slope(one.fall, -1))
    return {position: tuple(own.values()) for position, own in terms.items()}


def _restored_slope(stored: StoredSlope | None, direction: int) -> Slope | None:
    if stored is None:
        return None
    require(
        direction * stored.foot <= direction * stored.top,
        "a term's slope runs the wrong way",
    )
    return Slope(stored.foot, stored.top, stored.curve)


def _restored(names: Terms, terms: Vocabulary, stored: StoredIs) -> Is:
    if isinstance(stored, IsCrisp):
        test = restored_condition(names, stored.test)
        return Is(test.column, test, stored.blank)
    position, column = names.column(stored.column)
    if isinstance(stored, IsGiven):
        require(column.kind == "numeric", f"the column {column.name!r} cannot hold memberships")
        return Is(position, Given(stored.variable, stored.term), stored.blank)
    own = terms.get(position, ())
    places = {term.name: place for place, term in enumerate(own)}
    try:
        first, last = places[stored.term], places[stored.term if stored.through is None else stored.through]
    except KeyError as error:
        raise ModelFileError(f"the column {column.name!r} has no term {error}") from None
    require(first <= last, "a condition names its terms in the wrong order")
    return Is(position, span(own, first, last), stored.blank)
