"""A multi-label model's thresholds, which the file holds as they stand."""

from glasswood.data.schema import Schema
from glasswood.models.multilabel.thresholds import Thresholds
from glasswood.models.stored.terms import require


def restored_thresholds(schema: Schema, thresholds: Thresholds, *, has_sets: bool = False) -> Thresholds:
    require(schema.target.is_multilabel, "a multi-label model needs a multi-label target")
    require(
        len(thresholds.by_label) in (0, len(schema.target.classes))
        and all(0 <= value <= 1 for value in (thresholds.shared, *thresholds.by_label))
        and (thresholds.top_k is None or thresholds.top_k > 0)
        and (has_sets or not thresholds.whole_sets),
        "the thresholds do not fit the labels",
    )
    return thresholds
