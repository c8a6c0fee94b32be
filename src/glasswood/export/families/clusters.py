"""A divisive model exports as the tree that it is. Of the others, k-means has a query, and both a picture."""

from collections.abc import Callable
from typing import Any

from glasswood.errors import ExportError
from glasswood.export import general_writer
from glasswood.models.clusters.anchored import CentreModel
from glasswood.models.clusters.divisive import DivisiveModel
from glasswood.models.model import Model


def _exact(model: Model, to: str) -> DivisiveModel:
    if not isinstance(model, DivisiveModel):
        raise ExportError(
            f"This model ({model.title}) has no {to} export. Use the divisive model, or export a small tree "
            "that mimics this one, from: glasswood show MODEL --summarise DATA -o tree.json"
        )
    return model


def sql(model: Model, dialect: str = "sqlite", table: str = "data") -> str:
    """A SELECT of the table's columns, `prediction` and, for a divisive model, `rule`."""
    if isinstance(model, CentreModel):
        from glasswood.export.families.clusters_sql import nearest_centre_sql

        return nearest_centre_sql(model, dialect, table)
    return general_writer("sql")(_exact(model, "sql"), dialect, table, probabilities=False)


def _code(to: str) -> Callable[[Model], Any]:
    return lambda model: general_writer(to)(_exact(model, to))


def _picture(to: str) -> Callable[[Model], Any]:
    return lambda model: general_writer(to)(model.summary.tree if model.summary else _exact(model, to))


TARGETS = {
    "sql": sql,
    **{to: _code(to) for to in ("python", "javascript", "onnx")},
    **{to: _picture(to) for to in ("dot", "svg")},
}
