"""A table's columns as variables with a few states each."""

from itertools import pairwise

import numpy as np

from glasswood.data.origin import quoted
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.fuzzy.bins import thresholds_of
from glasswood.models.conditions import Interval
from glasswood.models.networks.network import Variable
from glasswood.models.wording import edge_text, key_text

DEFAULT_BINS = 4

_FEW_VALUES = 6
"""By default a column with no more numbers than this keeps a state for each."""
_MOST_CATEGORIES = 100
_ONE_STATE = ("any",)


def variable_of(table: Table, index: int, bins: int | None, notes: list[str]) -> Variable:
    """Without `bins`, numbers are cut where that tells the classes apart, if the table has classes."""
    column = table.schema.columns[index]
    if column.kind == "text":
        raise OptionError(
            f"A network cannot read the free text in {quoted(column.name)}. "
            "Ignore the column, or use --model naive-bayes."
        )
    if column.kind in ("numeric", "date"):
        return _binned(table, index, bins)
    if len(column.categories) <= _MOST_CATEGORIES:
        return Variable(column.name, column.categories or _ONE_STATE, index)
    keys = table.column(index)
    seen = np.bincount(keys[keys >= 0].astype(np.intp), table.row_weights[keys >= 0], len(column.categories))
    kept = sorted(np.argsort(-seen, kind="stable")[: _MOST_CATEGORIES - 1].tolist())
    states, rest = [column.categories[at] for at in kept], "(other)"
    while rest in states:
        rest = f"({rest})"
    notes.append(
        f"The {len(seen) - len(kept):,} rarest categories of {quoted(column.name)} share the state {rest}."
    )
    return Variable(column.name, (*states, rest), index, kept=tuple(kept))


def _binned(table: Table, index: int, bins: int | None) -> Variable:
    column, keys = table.schema.columns[index], table.column(index)
    values = np.unique(keys[~np.isnan(keys)]).tolist()
    if 1 < len(values) <= (bins or _FEW_VALUES):
        cuts = thresholds_of(table, index, "equal-frequency", len(values))
        return Variable(
            column.name, tuple(key_text(column, key) for key in values), index, tuple(cuts.tolist())
        )
    by_class = bins is None and len(table.schema.target.classes) > 1
    cuts = thresholds_of(table, index, "mdl" if by_class else "equal-frequency", bins or DEFAULT_BINS)
    if not len(cuts):
        # It says nothing of the class by itself, but may with others, and can still be asked about.
        cuts = thresholds_of(table, index, "equal-frequency", 2)
    if not len(cuts):
        return Variable(column.name, _ONE_STATE, index)
    intervals = (Interval(index, *ends) for ends in pairwise([None, *cuts.tolist(), None]))
    states = tuple(edge_text(table.schema, interval) for interval in intervals)
    return Variable(column.name, states, index, tuple(cuts.tolist()))
