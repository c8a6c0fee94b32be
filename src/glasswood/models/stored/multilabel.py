"""The transformations in the model file: each member's labels and sets, and its own model inside."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from scipy.sparse import csr_array

from glasswood.data.labels.forms import as_lists
from glasswood.data.labels.given import label_matrix
from glasswood.data.schema import Label, Schema
from glasswood.errors import OptionError
from glasswood.models.multilabel.members import Member, member_schema
from glasswood.models.multilabel.thresholds import Thresholds
from glasswood.models.multilabel.transformed import TransformedModel
from glasswood.models.results import Record, Scale, Training
from glasswood.models.stored.kinds import nested_body, nested_model
from glasswood.models.stored.terms import Terms, require
from glasswood.models.stored.thresholds import restored_thresholds

_NO_MODEL = msgspec.Raw()


class StoredMember(Record, frozen=True):
    labels: list[Label]
    sets: list[list[Label]]
    """The labels that each class of the model stands for."""
    sees: tuple[Label, ...] = ()
    sees_numbers: bool = False
    """The earlier labels are the numbers 0 and 1, not the categories no and yes."""
    scales: tuple[Scale, ...] = ()
    model: msgspec.Raw = _NO_MODEL


class _Transformed(Record, frozen=True, tag_field="kind"):
    thresholds: Thresholds
    members: list[StoredMember]


class _BinaryRelevance(_Transformed, frozen=True, tag="binary-relevance"): ...


class _LabelPowerset(_Transformed, frozen=True, tag="label-powerset"): ...


class _Chain(_Transformed, frozen=True, tag="chain"): ...


class _Rakel(_Transformed, frozen=True, tag="rakel"): ...


Body = _BinaryRelevance | _LabelPowerset | _Chain | _Rakel


def stored(terms: Terms, model: TransformedModel) -> Any:
    if not model.schema.columns:
        raise OptionError(
            "A scikit-learn classifier has no form in the model file. Wrap one of Glasswood's, such as "
            "TreeClassifier, or keep this estimator with joblib."
        )
    body = next(one for one in _Transformed.__subclasses__() if one.__struct_config__.tag == model.method)
    return body(model.thresholds, [_stored_member(model.schema, member) for member in model.members])


def _stored_member(schema: Schema, member: Member) -> StoredMember:
    names, seen = ([schema.target.classes[at] for at in places] for places in (member.labels, member.sees))
    sets, model = as_lists(member.sets, names), member.model
    if model is None:
        return StoredMember(names, sets)
    as_numbers = bool(seen) and model.schema.columns[-1].kind == "numeric"
    return StoredMember(names, sets, tuple(seen), as_numbers, model.training.scales, nested_body(model))


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> TransformedModel:
    schema, method = terms.schema, body.__struct_config__.tag
    thresholds = restored_thresholds(schema, body.thresholds, has_sets=method == "label-powerset")
    place_of = {label: place for place, label in enumerate(schema.target.classes)}
    members, answered = [], set[int]()
    for one in body.members:
        member = _restored_member(one, place_of, schema, shared["training"])
        require(answered.issuperset(member.sees), "a member sees a label that is not yet predicted")
        require(method == "chain" or not member.sees, "only a chain's members see other labels")
        answered.update(member.labels)
        members.append(member)
    require(len(answered) == len(place_of) and schema.columns, "a label has no member")
    if method == "label-powerset":
        require([one.labels for one in members] == [tuple(place_of.values())], "a powerset has one member")
    return TransformedModel(method=method, members=tuple(members), thresholds=thresholds, **shared)  # type: ignore[arg-type]


def _restored_member(
    one: StoredMember, place_of: dict[Label, int], schema: Schema, whole: Training
) -> Member:
    member = Member(_places(one.labels, place_of), _sets(one), sees=_places(one.sees, place_of))
    if not len(one.model):
        require(len(one.sets) == 1, "a member with several sets has no model")
        return member
    own = member_schema(schema, member, as_numbers=one.sees_numbers)
    require(len(set(own.target.classes)) == len(one.sets), "a member's sets do not fit its classes")
    require(all(0 <= scale.column < len(own.columns) for scale in one.scales), "a scale has no column")
    model = nested_model(one.model, own, Training(whole.learner, whole.n_rows, scales=one.scales))
    return replace(member, model=model)


def _sets(one: StoredMember) -> csr_array:
    require(one.labels and one.sets, "a member has no labels or no sets")
    place_of = {label: place for place, label in enumerate(one.labels)}
    rows = np.repeat(np.arange(len(one.sets)), list(map(len, one.sets)))
    labels = np.array([place for names in one.sets for place in _places(names, place_of)])
    return label_matrix(rows, labels, (len(one.sets), len(one.labels)))


def _places(names: Sequence[Label], place_of: dict[Label, int]) -> tuple[int, ...]:
    require(len(place_of.keys() & names) == len(names), "a member names a label twice, or an unknown one")
    return tuple(place_of[name] for name in names)
