"""Data that is already fuzzy: columns such as `Outlook.Sunny` and `Outlook.Rain` that make one variable."""

from collections.abc import Collection

import numpy as np

from glasswood.data.graded import check_memberships, split_name
from glasswood.data.origin import quoted
from glasswood.data.table import Table

_MOSTLY = 0.75
_LEAST_SUM = 0.5
_STEADY_SUM = 0.5


def dotted_groups(table: Table) -> dict[str, list[int]]:
    """By the name before the dot, two or more columns of numbers that share it."""
    groups: dict[str, list[int]] = {}
    for index, column in enumerate(table.schema.columns):
        if column.kind == "numeric" and not column.wide and (parts := split_name(column.name)):
            groups.setdefault(parts[0], []).append(index)
    return {name: group for name, group in groups.items() if len(group) > 1}


def given_variables(
    table: Table, declared: Collection[str], taken: Collection[int], notes: list[str]
) -> dict[str, list[int]]:
    """The groups that were `declared` to be memberships or behave so. `taken` columns have other terms."""
    found = {}
    for name, group in dotted_groups(table).items():
        if name not in declared and any(index in taken for index in group):
            continue
        cells = table.block(group)
        known = ~np.isnan(cells)
        outside = (cells < 0) | (cells > 1)
        if name not in declared:
            if (outside.sum(axis=0) > (1 - _MOSTLY) * known.sum(axis=0)).any():
                continue
            if not _behave_as_terms(cells[known.all(axis=1) & ~outside.any(axis=1)]):
                if not outside.any():
                    notes.append(
                        f"The columns {quoted(name + '.*')} do not trade off as memberships do, and were "
                        f'taken as measurements. If they are memberships, put {name} = "given" in the terms.'
                    )
                continue
        for place, index in enumerate(group):
            remedy = f' If it is a measurement, put "{table.schema.columns[index].name}" = 3 in the terms.'
            check_memberships(table, index, cells[:, place], more="" if name in declared else remedy)
        found[name] = group
    if found:
        named = ", ".join(f"{quoted(name)} ({len(group)} terms)" for name, group in found.items())
        notes.append(f"Read as memberships, from the columns named VARIABLE.TERM: {named}.")
    return found


def _behave_as_terms(cells: np.ndarray) -> bool:
    """Some term holds for most rows, and one rises as another falls, so that their sum varies little.

    `capital.gain` and `capital.loss`, mostly 0, fail the first test; scaled measurements the second.
    """
    if not len(cells) or cells.sum(axis=1).mean() < _LEAST_SUM:
        return False
    return bool(cells.sum(axis=1).var() <= _STEADY_SUM * cells.var(axis=0).sum() + 1e-12)
