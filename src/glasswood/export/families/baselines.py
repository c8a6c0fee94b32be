"""Of this family, a linear model exports. The others are exported through their summary tree."""

from glasswood.errors import ExportError
from glasswood.models.baselines.linear import LinearModel
from glasswood.models.model import Model


def _linear(model: Model) -> LinearModel:
    if not isinstance(model, LinearModel):
        raise ExportError(
            f"This model ({model.title}) has no export. Export a small tree that mimics it, "
            "from: glasswood show MODEL --summarise DATA -o tree.json"
        )
    return model


def sql(model: Model, dialect: str = "sqlite", table: str = "data", probabilities: bool = True) -> str:
    """A SELECT of the table's columns, `prediction`, and `p_<class>` for each class."""
    from glasswood.export.linear.sql import LinearOutputs
    from glasswood.export.sql.dialects import dialect_named
    from glasswood.export.sql.query import select

    spoken = dialect_named(dialect)
    return select(model, spoken, table, list(LinearOutputs(_linear(model), spoken).columns(probabilities)))


def python(model: Model) -> str:
    from glasswood.export.linear.scripts import LinearPython

    return LinearPython(_linear(model)).source()


def javascript(model: Model) -> str:
    from glasswood.export.linear.scripts import LinearJavaScript

    return LinearJavaScript(_linear(model)).source()


TARGETS = {"sql": sql, "python": python, "javascript": javascript}
