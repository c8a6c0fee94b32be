"""A table with several labels to a row, seen as one with a single answer."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from glasswood.data.categories import text_of
from glasswood.data.schema import Label, Target
from glasswood.data.table import Table


def yes_or_no(label: Label) -> Target:
    return Target(text_of(label), "classification", ("no", "yes"))


def with_classes(table: Table, target: Target, y: np.ndarray) -> Table:
    schema = structs.replace(table.schema, target=target)
    return replace(table, schema=schema, y=y.astype(np.int32), labels=None)


def one_label(table: Table, label: int) -> Table:
    y = table.label_sets[:, [label]].toarray().ravel()
    return with_classes(table, yes_or_no(table.schema.target.classes[label]), y)
