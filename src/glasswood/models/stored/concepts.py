"""A version space, or one hypothesis, in the model file."""

import math
from typing import Any

import numpy as np

from glasswood.models.concepts.axes import Bound, Hypothesis, Requirement, Taxonomy
from glasswood.models.concepts.model import ConceptModel, HypothesisModel, VersionSpaceModel
from glasswood.models.concepts.space import MOST_COLUMNS, count_around
from glasswood.models.results import Record
from glasswood.models.stored.terms import Terms, Threshold, require


class StoredRequirement(Record, frozen=True, kw_only=True):
    column: str
    category: str | None = None
    at_least: Threshold | None = None
    above: Threshold | None = None
    at_most: Threshold | None = None
    below: Threshold | None = None


class _StoredConcept(Record, frozen=True, kw_only=True, tag_field="kind"):
    positive: int | None = None
    otherwise: list[float]
    groups: dict[str, dict[str, str]] | None = None
    """For each column with a hierarchy, the group of each category that has one."""
    specific: list[StoredRequirement] | None = None


class StoredHypothesis(_StoredConcept, frozen=True, kw_only=True, tag="hypothesis"):
    pass


class StoredVersionSpace(_StoredConcept, frozen=True, kw_only=True, tag="version-space"):
    general: list[list[StoredRequirement]]


Body = StoredHypothesis | StoredVersionSpace


def stored(terms: Terms, model: ConceptModel) -> Body:
    groups = {}
    for index, parents in model.hierarchies.items():
        column = terms.schema.columns[index]
        pairs = zip(column.categories, parents, strict=True)
        groups[column.name] = {name: column.categories[parent] for name, parent in pairs if parent >= 0}
    fields: dict[str, Any] = {
        "positive": model.positive,
        "otherwise": model.otherwise.tolist(),
        "groups": groups or None,
        "specific": None if model.specific is None else _stored(terms, model.specific),
    }
    if isinstance(model, VersionSpaceModel):
        return StoredVersionSpace(general=[_stored(terms, member) for member in model.general], **fields)
    return StoredHypothesis(**fields)


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> ConceptModel:
    schema, otherwise = terms.schema, np.array(body.otherwise)
    require(0 < len(schema.columns) <= MOST_COLUMNS, "there are no columns, or too many")
    require(
        schema.target.is_classification
        and len(otherwise) == len(schema.target.classes)
        and (otherwise >= 0).all()
        and abs(otherwise.sum() - 1) < 1e-6
        and 0 <= (body.positive or 0) < len(otherwise),
        "the concept does not fit the classes",
    )
    fields: dict[str, Any] = {
        "hierarchies": dict(_hierarchy(terms, *item) for item in (body.groups or {}).items()),
        "positive": body.positive,
        "otherwise": otherwise,
        "specific": None if body.specific is None else _restored(terms, body.specific),
    }
    if isinstance(body, StoredHypothesis):
        return HypothesisModel(**fields, **shared)
    model = VersionSpaceModel(
        general=tuple(_restored(terms, one) for one in body.general), **fields, **shared
    )
    if (box := model.specific_box) is not None:
        n_around = count_around(model.general_boxes, box[:1], box[1:])[0]
        require(
            0 < n_around == len(model.general) and (box[0] <= box[1]).all(), "S does not lie under all of G"
        )
    return model


def _stored(terms: Terms, hypothesis: Hypothesis) -> list[StoredRequirement]:
    result = []
    for one in hypothesis:
        column, fields = terms.schema.columns[one.column], dict[str, Any]()
        if one.category is not None:
            fields["category"] = column.categories[one.category]
        if one.low:
            fields["at_least" if one.low.inclusive else "above"] = terms.threshold(column, one.low.key)
        if one.high:
            fields["at_most" if one.high.inclusive else "below"] = terms.threshold(column, one.high.key)
        result.append(StoredRequirement(column=column.name, **fields))
    return result


def _restored(terms: Terms, hypothesis: list[StoredRequirement]) -> Hypothesis:
    require(len({one.column for one in hypothesis}) == len(hypothesis), "a hypothesis names a column twice")
    return tuple(_requirement(terms, one) for one in hypothesis)


def _requirement(terms: Terms, one: StoredRequirement) -> Requirement:
    index, column = terms.column(one.column)
    require(
        column.is_unordered == (one.category is not None) and column.kind != "text",
        f"a condition does not suit the column {column.name!r}",
    )

    def bound(inclusive: Threshold | None, exclusive: Threshold | None) -> Bound | None:
        given = [threshold for threshold in (inclusive, exclusive) if threshold is not None]
        keys = [terms.key(column, threshold) for threshold in given]
        require(len(keys) < 2 and all(map(math.isfinite, keys)), f"a bound on {column.name!r} is impossible")
        return Bound(keys[0], exclusive is None) if keys else None

    category = None if one.category is None else terms.categories(column, [one.category])[0]
    return Requirement(index, category, bound(one.at_least, one.above), bound(one.at_most, one.below))


def _hierarchy(terms: Terms, name: str, groups: dict[str, str]) -> tuple[int, list[int]]:
    index, column = terms.column(name)
    parents = np.full(len(column.categories), -1)
    parents[terms.categories(column, list(groups))] = terms.categories(column, list(groups.values()))
    require(Taxonomy(parents.tolist()).last == len(parents) - 1, f"the hierarchy of {name!r} has a cycle")
    return index, parents.tolist()
