"""What every model does: it reads new data as it read its training table, and predicts."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np

from glasswood.data.encode import encode
from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.models.results import Training

if TYPE_CHECKING:
    from glasswood.explain import Explanation
    from glasswood.models.rules import Rules

TIE = 1e-9
"""Classes this close in probability, or in cost relative to the largest cost, tie, and the first one wins."""


def merits(probabilities: np.ndarray, costs: np.ndarray | None) -> np.ndarray:
    """How good each decision is: its probability or, with costs, minus its relative expected cost."""
    return probabilities if costs is None else -(probabilities @ costs) / np.abs(costs).max()


def decide(probabilities: np.ndarray, costs: np.ndarray | None) -> np.ndarray:
    """For each row of probabilities, the position of the likeliest class or, with costs, the cheapest."""
    merit = merits(probabilities, costs)
    return np.argmax(merit >= merit.max(axis=1, keepdims=True) - TIE, axis=1)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Model(ABC):
    schema: Schema
    training: Training
    costs: np.ndarray | None = None
    """The cost of each decision (column) for each true class (row)."""

    @property
    @abstractmethod
    def used_columns(self) -> list[int]:
        """The positions in the schema of the columns that predictions depend on."""

    @abstractmethod
    def values(self, table: Table, n_jobs: int | None = None) -> np.ndarray:
        """A row for each row: the probability of each class, or the predicted number alone."""

    @abstractmethod
    def rules(self) -> Rules:
        """The model as if-then rules."""

    def decisions(self, table: Table, n_jobs: int | None = None) -> np.ndarray:
        """Predictions in the terms of `Table.y`."""
        return self.decide(self.values(table, n_jobs))

    def decide(self, values: np.ndarray) -> np.ndarray:
        return decide(values, self.costs) if self.schema.target.is_classification else values[:, 0]

    @cached_property
    def classes(self) -> np.ndarray:
        """The labels, in the order of the probabilities."""
        labels = self.schema.target.classes
        return np.array(labels, dtype=object if labels and isinstance(labels[0], str) else None)

    def encode(self, data: Any) -> Table:
        return data if isinstance(data, Table) else encode(data, self.schema, columns=self.used_columns)

    def predict(self, data: Any, n_jobs: int | None = None) -> np.ndarray:
        """A label or a number for each row of a frame or array, or for one row given as a dict."""
        decisions = self.decisions(self.encode(data), n_jobs)
        return self.classes.take(decisions) if self.schema.target.is_classification else decisions

    def predict_proba(self, data: Any, n_jobs: int | None = None) -> np.ndarray:
        """The probability of each of `classes` for each row."""
        if not self.schema.target.is_classification:
            raise OptionError("This model predicts a number, so it has no probabilities. Call predict.")
        return self.values(self.encode(data), n_jobs)

    def recording(self, **results: Any) -> Self:
        """The same model with these fields of `training` replaced."""
        return replace(self, training=msgspec.structs.replace(self.training, **results))

    def save(self, path: str | os.PathLike[str]) -> None:
        from glasswood.models.file import save

        save(self, path)

    def explain(self, row: Any, **options: Any) -> Explanation:
        from glasswood.explain import explain

        return explain(self, row, **options)

    def export(self, to: str, **options: Any) -> str | bytes:
        from glasswood.export import export

        return export(self, to, **options)

    def report(self, data: Any = None, **options: Any) -> str:
        from glasswood.report import report

        return report(self, data, **options)

    def __str__(self) -> str:
        from glasswood.models.outline import tree_text

        return tree_text(self)

    def _repr_html_(self) -> str:
        from glasswood.report import notebook_html

        return notebook_html(self)
