"""From a table's keys, or from values that a user names, to the codes of a network's states."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from glasswood.data.categories import matcher
from glasswood.data.encode import encode
from glasswood.data.origin import match_name, quoted, quoted_list
from glasswood.data.schema import Column, Schema
from glasswood.data.table import Table
from glasswood.errors import DataError, OptionError
from glasswood.models.networks.network import UNKNOWN, Variable


def codes_of(variables: Sequence[Variable], table: Table, wanted: Iterable[int]) -> np.ndarray:
    """Rows by variables. An unseen category is unknown, as is a variable unwanted or without a column."""
    codes = np.full((len(variables), table.n_rows), UNKNOWN, np.int32)
    for place in wanted:
        if (index := variables[place].column) is not None:
            codes[place] = _coded(variables[place], table.schema.columns[index], table.column(index))
    return np.ascontiguousarray(codes.T)


def _coded(variable: Variable, column: Column, keys: np.ndarray) -> np.ndarray:
    if column.kind in ("numeric", "date"):
        return np.where(np.isnan(keys), UNKNOWN, np.searchsorted(variable.cuts, keys))
    categories = np.fmax(keys, UNKNOWN).astype(np.int32)
    if not variable.kept:
        return categories
    states = np.full(len(column.categories) + 1, len(variable.kept))
    states[[*variable.kept, UNKNOWN]] = [*range(len(variable.kept)), UNKNOWN]
    return states[categories]


def variable_named(name: Any, names: Sequence[str]) -> int:
    place = match_name(str(name), names)
    if place is None:
        raise OptionError(f"The network has no variable {quoted(name)}. It has {quoted_list(names)}.")
    return place


def evidence_codes(variables: Sequence[Variable], schema: Schema, given: Mapping[str, Any]) -> np.ndarray:
    """One row. A value is a state's name or a cell of the variable's column; None or NaN is no evidence."""
    if not isinstance(given, Mapping):
        raise OptionError(f"Evidence is a dict of variables and their values, not {quoted(given)}.")
    names, codes = [variable.name for variable in variables], np.full(len(variables), UNKNOWN, np.int32)
    for name, value in given.items():
        place = variable_named(name, names)
        if isinstance(value, list | tuple | set | np.ndarray):
            raise OptionError(f"Give one value for {quoted(name)}, not {quoted(value)}.")
        if value is not None and value == value:
            state = _state(variables[place], schema, value.item() if isinstance(value, np.generic) else value)
            if codes[place] not in (UNKNOWN, state):
                raise OptionError(f"{quoted(names[place])} is given two values. Give one.")
            codes[place] = state
    return codes


def _state(variable: Variable, schema: Schema, value: Any) -> int:
    column = None if variable.column is None else schema.columns[variable.column]
    state = matcher(variable.states).find(value if isinstance(value, bool | int | float) else str(value))
    if state is None and column is not None:
        if column.kind in ("numeric", "date"):
            state = _bin_of(variable, column, schema, value)
        elif (category := matcher(column.categories).find(str(value))) is not None:
            state = int(_coded(variable, column, np.array([category], float))[0])
    if state is None or state == UNKNOWN:
        raise OptionError(
            f"{quoted(variable.name)} has no state {quoted(value)}. It has {quoted_list(variable.states)}."
        )
    return state


def _bin_of(variable: Variable, column: Column, schema: Schema, value: Any) -> int:
    try:
        keys = encode({column.name: value}, Schema((column,), schema.target)).column(0)
    except DataError:
        return UNKNOWN
    return int(_coded(variable, column, keys)[0])
