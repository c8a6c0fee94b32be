"""A fitted scikit-learn classifier as a member. It reads the user's data as it was given."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, issparse

from glasswood.data.adapters import is_instance
from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.errors import DataError
from glasswood.models.model import Model, Size


def unread_table(X: Any, schema: Schema) -> Table:
    """A table with no column of its own."""
    X = X.tocsr() if issparse(X) else X if hasattr(X, "shape") or hasattr(X, "__getitem__") else np.asarray(X)
    return Table(schema, [], X.shape[0] if hasattr(X, "shape") else len(X), unread=X)


def features_of(table: Table) -> Any:
    """The table's rows of the user's data, followed by the earlier labels of a chain."""
    from sklearn.utils import _safe_indexing

    if table.unread is None:
        raise DataError(
            "A scikit-learn classifier needs X apart from the labels. Call evaluate(X, y) on the estimator."
        )
    X = table.unread if table.source_rows is None else _safe_indexing(table.unread, table.source_rows)
    names = [column.name for column in table.schema.columns]
    if not names:
        return X
    seen = table.block(range(len(names)))
    if issparse(X):
        return hstack([X, csr_array(seen)], format="csr")
    if is_instance(X, "polars", "DataFrame"):
        return X.hstack(type(X)(seen, names, orient="row"))
    if is_instance(X, "pandas", "DataFrame") and all(isinstance(name, str) for name in X.columns):
        return X.assign(**dict(zip(names, seen.T, strict=True)))
    if np.ndim(X) != 2:
        raise DataError("A chain adds columns, so X must be a matrix or a frame. Vectorise the texts first.")
    return np.hstack([X, seen])


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ForeignModel(Model):
    family = "foreign"

    estimator: Any

    @property
    def used_columns(self) -> list[int]:
        return []

    @property
    def size(self) -> Size:
        return Size.of(1, "estimator")

    @property
    def title(self) -> str:
        return type(self.estimator).__name__

    def text(self, most_lines: int | None = None) -> str:
        return repr(self.estimator)

    def values(self, table: Table, n_jobs: int | None = None) -> np.ndarray:
        """Margins become scores by softmax, and a classifier that gives neither votes 0 or 1."""
        from scipy.special import softmax

        estimator, X = self.estimator, features_of(table)
        if hasattr(estimator, "predict_proba"):
            return np.asarray(estimator.predict_proba(X), np.float64)
        if not hasattr(estimator, "decision_function"):
            return np.equal.outer(estimator.predict(X), np.arange(len(self.classes))).astype(np.float64)
        margins = estimator.decision_function(X)
        return softmax(margins if margins.ndim == 2 else np.outer(margins, [0, 1]), axis=1)
