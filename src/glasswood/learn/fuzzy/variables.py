"""Fuzzification: each column of a table as a variable with terms."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from glasswood.data.graded import split_name
from glasswood.data.origin import Origin, find_name, match_name, quoted
from glasswood.data.table import Table
from glasswood.errors import DataError, OptionError
from glasswood.learn.fuzzy.given import dotted_groups, given_variables
from glasswood.learn.fuzzy.own_terms import written_groups, written_terms
from glasswood.learn.fuzzy.placement import MOST_TERMS, Design, placed_terms, sampled_rows
from glasswood.models.conditions import OneOf
from glasswood.models.fuzzy.conditions import Is
from glasswood.models.fuzzy.terms import Given

MOST_CATEGORY_TERMS = 20
MOST_MEMBERSHIPS = 500_000_000
"""4 GB."""


@dataclass(frozen=True)
class Variable:
    name: str
    terms: tuple[Is, ...]
    """Their degrees for a blank are NaN until `Memberships` has counted the rows."""
    term_of_category: np.ndarray | None = None
    """For a column of categories, each one's place in `terms`."""


def variables_of(
    table: Table, design: Design, own: Mapping[str, Any], seed: int, notes: list[str]
) -> list[Variable]:
    """In the order of the columns. One with fewer than two values makes no variable."""
    entries, declared = _entries(table, own)
    given = given_variables(table, declared, entries, notes)
    columns, sample = table.schema.columns, sampled_rows(table, seed)
    in_given = {index for group in given.values() for index in group}
    n_numbers = sum(column.kind in ("numeric", "date") for column in columns) - len(in_given)
    check_size(table.n_rows, n_numbers * design.n_terms)
    variables = []
    for name, group in given.items():
        parts = ((index, split_name(columns[index].name)) for index in group)
        variables.append(Variable(name, tuple(Is(at, Given(*own), math.nan) for at, own in parts if own)))
    for index, column in enumerate(columns):
        entry = entries.get(index)
        if index in in_given:
            continue
        if column.is_unordered or (column.kind == "ordered" and _lists_categories(entry)):
            variables.append(_of_categories(table, index, entry, notes))
            continue
        terms = (
            written_terms(column, entry, table.column(index))
            if isinstance(entry, Mapping)
            else placed_terms(table, index, replace(design, n_terms=entry) if entry else design, sample)
        )
        variables.append(Variable(column.name, tuple(Is(index, term, math.nan) for term in terms)))
    return sorted((one for one in variables if len(one.terms) > 1), key=lambda one: one.terms[0].column)


def check_size(n_rows: int, n_terms: int) -> None:
    if n_rows * n_terms > MOST_MEMBERSHIPS:
        raise DataError(
            f"{n_rows:,} rows of {n_terms:,} terms are more than the {MOST_MEMBERSHIPS:,} memberships that "
            "a fuzzy tree may hold. Use fewer columns, rows or terms, or --model tree."
        )


def _entries(table: Table, own: Mapping[str, Any]) -> tuple[dict[int, Any], set[str]]:
    """The user's entries by column, and the variables that they declare as given."""
    names, groups = [column.name for column in table.schema.columns], list(dotted_groups(table))
    entries, declared = {}, set()
    for name, entry in own.items():
        if isinstance(entry, str) and entry == "given":
            if (place := match_name(str(name), groups)) is None:
                raise OptionError(
                    f'The terms call {quoted(name)} "given", which needs two or more columns of numbers '
                    f"named like {quoted(f'{name}.low')}."
                )
            declared.add(groups[place])
            continue
        if match_name(str(name), names) is None and match_name(str(name), groups) is not None:
            raise OptionError(f'In the terms, put a name with a dot in quotes: "{name}.…".')
        index = find_name(name, names, Origin("In the terms"))
        count = len(entry) if isinstance(entry, Mapping) else entry
        if not (isinstance(count, Integral) and 2 <= int(count) <= MOST_TERMS):
            raise OptionError(
                f"{quoted(name)} needs 2 to {MOST_TERMS} named terms, or their number, not {quoted(entry)}."
            )
        entries[index] = entry
    return entries, declared


def _lists_categories(entry: Any) -> bool:
    """An ordered column is taken as categories, unless it is given shapes or a number of terms."""
    return entry is None or (
        isinstance(entry, Mapping) and not any(isinstance(form, Mapping) for form in entry.values())
    )


def _of_categories(table: Table, index: int, entry: Any, notes: list[str]) -> Variable:
    """Crisp terms. Categories with no term of their own, new ones too, join the pool or the heaviest term."""
    column, keys = table.schema.columns[index], table.column(index)
    known = keys >= 0
    weights = np.bincount(keys[known].astype(np.intp), table.row_weights[known], len(column.categories))
    groups: list[list[int]]
    if isinstance(entry, Mapping):
        groups = written_groups(column, entry)
    else:
        seen, most = np.flatnonzero(weights), entry or MOST_CATEGORY_TERMS
        if len(seen) > most:
            commonest = np.sort(np.argsort(-weights, kind="stable")[: most - 1])
            notes.append(
                f"{quoted(column.name)} has {len(seen):,} categories. "
                f"The commonest {most - 1} are terms, and the rest share one."
            )
            groups = [*commonest[:, None].tolist(), []]
        else:
            groups = seen[:, None].tolist()
    if len(groups) < 2:
        return Variable(column.name, ())
    rest = groups.index([]) if [] in groups else int(np.argmax([weights[group].sum() for group in groups]))
    term_of_category = np.full(len(column.categories), rest, np.int8)
    for place, group in enumerate(groups):
        term_of_category[group] = place
    others = frozenset(np.flatnonzero(term_of_category != rest).tolist())
    tests = (
        OneOf(index, others, True) if at == rest else OneOf(index, frozenset(g))
        for at, g in enumerate(groups)
    )
    return Variable(column.name, tuple(Is(index, test, math.nan) for test in tests), term_of_category)
