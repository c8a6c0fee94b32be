"""Columns, categories, thresholds and training statistics, to and from their form in the file."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from glasswood.data.schema import Column, Schema, wide_keys
from glasswood.errors import ModelFileError
from glasswood.models.results import Record
from glasswood.models.tree import MEAN, VARIANCE

Number = float | Literal["inf", "-inf", "nan"]
"""JSON has no spelling of its own for these three."""
Threshold = int | float | str

_ISO_DATE = re.compile(r"-?\d{4,5}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?", re.ASCII)


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise ModelFileError(otherwise)


def number(value: float) -> Any:
    return value if math.isfinite(value) else str(value)


class Terms:
    """Translates between a schema's positions and keys and the names and values that a reader knows."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._categories: dict[str, dict[str, int]] = {}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.schema.columns)}

    def column(self, name: str) -> tuple[int, Column]:
        if name not in self._positions:
            raise ModelFileError(f"the column {name!r} is not in the schema")
        return self._positions[name], self.schema.columns[self._positions[name]]

    def categories(self, column: Column, names: Sequence[str]) -> list[int]:
        if column.name not in self._categories:
            self._categories[column.name] = {name: at for at, name in enumerate(column.categories)}
        try:
            return [self._categories[column.name][name] for name in names]
        except KeyError as error:
            raise ModelFileError(f"the column {column.name!r} has no category {error}") from None

    def threshold(self, column: Column, key: float) -> Threshold:
        if column.kind == "date":
            # Dates are whole microseconds, so a threshold between two sorts them as the earlier one does.
            return str(np.datetime_as_string(np.datetime64(math.floor(key), "us"), unit="auto"))
        value = column.value_of(key)
        assert isinstance(value, int | float | str)
        return number(value) if isinstance(value, float) else value

    def key(self, column: Column, threshold: Threshold) -> float:
        if column.kind == "numeric" and threshold == "-inf":
            return -math.inf
        if column.kind == "numeric" and not isinstance(threshold, str):
            if not column.wide and abs(threshold) < 2**1024 - 2**970:
                return float(threshold)
            if column.wide and isinstance(threshold, int) and abs(threshold) < 2**63:
                return float(wide_keys(np.array([threshold]))[0])
        if column.kind == "ordered" and isinstance(threshold, str):
            return float(self.categories(column, [threshold])[0])
        if column.kind == "date" and isinstance(threshold, str) and _ISO_DATE.fullmatch(threshold):
            try:
                return float(np.datetime64(threshold, "us").astype(np.int64))
            except ValueError:
                pass
        raise ModelFileError(f"{threshold!r} is no threshold for the {column.kind} column {column.name!r}")


class Outcome(Record, frozen=True, kw_only=True, gc=False):
    """What training found at a node or under a rule. Classes use two of the later fields, numbers three."""

    weight: float
    counts: list[float] | None = None
    probabilities: list[float] | None = None
    mean: float | None = None
    variance: Number | None = None
    prediction: float | None = None


def outcome_fields(
    schema: Schema, stats: np.ndarray, value: np.ndarray, weight: np.ndarray
) -> list[dict[str, Any]]:
    rows = zip(weight.tolist(), stats.tolist(), value.tolist(), strict=True)
    if schema.target.is_classification:
        return [{"weight": w, "counts": counts, "probabilities": shares} for w, counts, shares in rows]
    return [
        {"weight": w, "mean": own[MEAN], "variance": number(own[VARIANCE]), "prediction": predicted[0]}
        for w, own, predicted in rows
    ]


def outcome_arrays(schema: Schema, outcomes: Sequence[Outcome]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`stats`, `value` and `weight`, as a `Tree` holds them."""
    require(not schema.target.is_multilabel, "this kind of model cannot predict sets of labels")
    weight = np.array([outcome.weight for outcome in outcomes], float)
    require((weight >= 0).all(), "a weight is negative")
    if not schema.target.is_classification:
        rows = [(one.weight, one.mean, one.variance, one.prediction) for one in outcomes]
        require(all(None not in row for row in rows), "a mean, variance or prediction is missing")
        numbers = np.array(rows, float)
        return numbers[:, :3].copy(), numbers[:, 3:].copy(), weight
    n_classes = len(schema.target.classes)
    require(
        all(len(one.counts or ()) == len(one.probabilities or ()) == n_classes for one in outcomes),
        f"counts and probabilities need one entry for each of the {n_classes} classes",
    )
    counts = np.array([outcome.counts for outcome in outcomes], float)
    shares = np.array([outcome.probabilities for outcome in outcomes], float)
    # Subtracting one side from its parent can leave a count a hair below zero.
    require((counts >= -1e-9 * weight.max()).all(), "a count is negative")
    require((abs(shares - 0.5) <= 0.5 + 1e-9).all(), "a probability lies outside 0 to 1")
    require(np.allclose(shares.sum(axis=1), 1, atol=1e-6), "some probabilities do not sum to 1")
    return counts, shares, weight
