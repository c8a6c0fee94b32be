"""A stack in the model file."""

import math
from typing import Any

import msgspec
import numpy as np

from glasswood.models.results import Record, Training
from glasswood.models.stack import Candidate, StackModel
from glasswood.models.stored.arrays import Packed, packed, typical_keys
from glasswood.models.stored.kinds import nested_body, nested_model
from glasswood.models.stored.terms import Terms, require


class Body(Record, frozen=True, tag_field="kind", tag="stack"):
    candidates: tuple[Candidate, ...]
    members: list[msgspec.Raw]
    typical: Packed


def stored(terms: Terms, model: StackModel) -> Body:
    return Body(model.candidates, list(map(nested_body, model.members)), packed(model.typical, np.float64))


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> StackModel:
    used = [candidate for candidate in body.candidates if candidate.weight]
    require(not terms.schema.target.is_multilabel, "a stack predicts one answer for a row")
    require(
        len(used) == len(body.members)
        and all(one.weight > 0 for one in used)
        and math.isclose(sum(one.weight for one in used), 1),
        "the weights must be positive, one for each member, and sum to 1",
    )
    members = tuple(
        nested_model(member, terms.schema, Training(one.learner, shared["training"].n_rows))
        for one, member in zip(used, body.members, strict=True)
    )
    typical = typical_keys(body.typical, terms.schema)
    return StackModel(candidates=body.candidates, members=members, typical=typical, **shared)
