"""One classifier inside a transformation: the labels that it answers for, and the table that it reads."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs
from scipy.sparse import csr_array, hstack

from glasswood.data.categories import text_of
from glasswood.data.labels.forms import as_texts
from glasswood.data.labels.views import yes_or_no
from glasswood.data.schema import Column, Schema, Target
from glasswood.data.table import Table
from glasswood.models.model import Model


@dataclass(frozen=True, eq=False)
class Member:
    labels: tuple[int, ...]
    sets: csr_array
    """For each of the classifier's classes, which of `labels` it stands for."""
    model: Model | None = None
    """None where training saw only one set, which is then the answer for every row."""
    sees: tuple[int, ...] = ()
    """In a chain, the earlier labels that are inputs, after the table's own."""

    def chances(self, table: Table, said: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """Rows by classes. `said` is rows by all labels: what the chain has decided so far."""
        if self.model is None:
            return np.ones((table.n_rows, 1))
        return self.model.values(self.reading(table, said), n_jobs)

    def reading(self, table: Table, said: np.ndarray) -> Table:
        assert self.model is not None
        return member_table(table, self.model.schema, said[:, self.sees])


def member_schema(schema: Schema, member: Member, *, as_numbers: bool) -> Schema:
    """A sparse table holds only numbers, so there an earlier label is 0 or 1, and elsewhere no or yes."""
    target, seen = schema.target, []
    taken = {column.name for column in schema.columns} if member.sees else set()
    for label in member.sees:
        name = f"label {text_of(target.classes[label])}"
        while name in taken:
            name += "'"
        taken.add(name)
        seen.append(Column(name, "numeric") if as_numbers else Column(name, "boolean", ("no", "yes")))
    own = _target(target, member)
    return Schema((*schema.columns, *seen), own) if seen else structs.replace(schema, target=own)


def _target(target: Target, member: Member) -> Target:
    names = tuple(target.classes[label] for label in member.labels)
    if len(names) == 1:
        return yes_or_no(names[0])
    texts = as_texts(member.sets, structs.replace(target, classes=names))
    return Target(target.name, "classification", tuple(f"{{{text}}}" for text in texts))


def member_table(table: Table, schema: Schema, seen: np.ndarray) -> Table:
    """The table under a member's schema, with the earlier labels as its last columns."""
    keys, width = table.keys, len(table.schema.columns)
    if seen.shape[1] and table.is_sparse and schema.columns[-1].kind == "numeric":
        keys = hstack([keys, csr_array(seen, dtype=np.float64)], format="csr")
    elif seen.shape[1]:
        own = table.block(range(width)).T if table.is_sparse else map(table.column, range(width))
        keys = [*own, *np.ascontiguousarray(seen.T, np.float64)]
    return replace(table, schema=schema, keys=keys, labels=None)
