"""Current-best-hypothesis search (Russell and Norvig): one hypothesis, mended at each mistake."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from glasswood.data.categories import matcher
from glasswood.data.encode import encode
from glasswood.data.origin import Origin, find_name, quoted, quoted_list
from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.concepts.examples import MOST_STEPS, Examples, narrowed
from glasswood.learn.concepts.hierarchies import with_hierarchies
from glasswood.learn.options import Options, Watcher
from glasswood.models.concepts.axes import Bound, Hypothesis, Requirement
from glasswood.models.concepts.model import HypothesisModel
from glasswood.models.concepts.space import Box, covers

MOST_BACKTRACKS = 1_000

_ROWS_CHECKED_AT_ONCE = 256


@dataclass(frozen=True)
class HypothesisStep:
    row: int | None
    """Counting from 1."""
    action: str
    """One of start, keep, generalise, specialise, dead end, backtrack and repair."""
    hypothesis: str


def fit(table: Table, options: Options, watcher: Watcher) -> HypothesisModel:
    schema, hierarchies = with_hierarchies(table.schema, options.value_hierarchy)
    start = _start(schema, options.start)
    examples = Examples(table, schema, hierarchies, options.positive, [start or ()])
    if start is None and watcher.steps is None:
        # From the first positive example the search only ever generalises, and ends at S.
        found = examples.space.around(examples.rows[examples.inside]) if examples.inside.any() else None
    else:
        found = _Search(examples, watcher.steps).run(None if start is None else examples.space.box(start))
    return HypothesisModel(**examples.model_fields("current-best", options, found))


class _Search:
    def __init__(self, examples: Examples, steps: list[Any] | None) -> None:
        self._examples, self._steps = examples, steps

    def run(self, best: Box | None) -> Box | None:
        examples, row, n_backtracks = self._examples, -1, 0
        untried: list[tuple[int, Box]] = []
        self._record(None, "start", best)
        while (row := self._next_mistake(best, row + 1)) < len(examples.rows):
            if not examples.inside[row]:
                assert best is not None
                choices = self._choices(best, row, row)
                untried += [(row, choice) for choice in reversed(choices[1:])]
                best, action = choices[0] if choices else None, "specialise"
            else:
                point = examples.rows[row][None]
                best, action = (
                    examples.space.around(point if best is None else np.vstack([best, point])),
                    "generalise",
                )
                if wrong := self._covered_negatives(best, row):
                    self._record(row, "dead end", best)
                    if untried and n_backtracks < MOST_BACKTRACKS:
                        (row, best), action, n_backtracks = untried.pop(), "backtrack", n_backtracks + 1
                    else:
                        best, action = self._repaired(best, wrong, row), "repair"
            self._record(row, action, best)
        return best

    def _next_mistake(self, best: Box | None, start: int) -> int:
        rows, inside = self._examples.rows, self._examples.inside
        for first in range(start, len(rows), _ROWS_CHECKED_AT_ONCE):
            block = slice(first, first + _ROWS_CHECKED_AT_ONCE)
            wrong = np.flatnonzero(covers(best, rows[block]) != inside[block])
            n_right = int(wrong[0]) if len(wrong) else len(inside[block])
            for row in range(first, first + n_right) if self._is_recording else ():
                self._record(row, "keep", best)
            if len(wrong):
                return first + n_right
        return len(rows)

    def _choices(self, box: Box, negative: int, seen: int) -> list[Box]:
        """The least specialisations that leave a negative out, and keep the positives up to row `seen`."""
        n_positives = np.searchsorted(self._positives, seen, "right")
        floor = self._spans[n_positives - 1] if n_positives else None
        options = self._examples.specialisations(negative, floor)
        return [choice for column, span in options for choice in narrowed(box[None], column, span)]

    def _covered_negatives(self, box: Box, before: int) -> list[int]:
        if covers(self._specific, box).all():
            return []
        examples = self._examples
        return np.flatnonzero(covers(box, examples.rows[:before]) & ~examples.inside[:before]).tolist()

    def _repaired(self, box: Box, negatives: list[int], seen: int) -> Box:
        """With no choice left to undo, add conditions against the negatives that generalising let in."""
        for negative in negatives:
            if covers(box, self._examples.rows[negative]):
                box = self._choices(box, negative, seen)[0]
        return box

    @cached_property
    def _positives(self) -> np.ndarray:
        return np.flatnonzero(self._examples.inside)

    @cached_property
    def _spans(self) -> Box:
        """For each positive, what it and those before it span."""
        rows = self._examples.rows[self._positives]
        return np.stack([np.minimum.accumulate(rows), np.maximum.accumulate(rows)], axis=1)

    @cached_property
    def _specific(self) -> Box:
        """S covers no negative, and so neither does a hypothesis inside it."""
        return self._examples.space.around(self._spans[-1])

    @property
    def _is_recording(self) -> bool:
        return self._steps is not None and len(self._steps) < MOST_STEPS

    def _record(self, row: int | None, action: str, box: Box | None) -> None:
        if self._steps is not None and self._is_recording:
            number = None if row is None else int(self._examples.table.positions[row]) + 1
            self._steps.append(HypothesisStep(number, action, self._examples.worded(box)))
            if not self._is_recording:
                self._examples.notes.append(f"Only the first {MOST_STEPS} steps are given.")


def _start(schema: Schema, given: Any) -> Hypothesis | None:
    if given is None or (isinstance(given, str) and given == "any"):
        return None if given is None else ()
    if not isinstance(given, Mapping):
        raise OptionError(f"start is 'any', or a dict of columns and their values, not {quoted(given)}.")
    names = [column.name for column in schema.columns]
    values = {find_name(name, names, Origin()): value for name, value in given.items()}
    return tuple(_requirement(schema, index, values[index]) for index in sorted(values))


def _requirement(schema: Schema, index: int, value: Any) -> Requirement:
    column = schema.columns[index]
    if column.is_unordered:
        return Requirement(index, int(_key(schema, index, value)))
    ends = (
        value if isinstance(value, list | tuple) else value.split("..") if isinstance(value, str) else [value]
    )
    low, high = (
        None if end in (None, "") else Bound(_key(schema, index, end), True)
        for end in [*ends, *ends, None, None][:2]
    )
    if not 1 <= len(ends) <= 2 or (low and high and low.key > high.key):
        raise OptionError(
            f"The start for {quoted(column.name)} is one value, or LOW..HIGH, not {quoted(value)}."
        )
    return Requirement(index, None, low, high)


def _key(schema: Schema, index: int, value: Any) -> float:
    column = schema.columns[index]
    if column.kind in ("numeric", "date"):
        key = float(encode({column.name: value}, Schema((column,), schema.target)).column(0)[0])
        if not np.isfinite(key):
            raise OptionError(
                f"The start for {quoted(column.name)} needs a finite value, not {quoted(value)}."
            )
        return key
    category = matcher(column.categories).find(value if isinstance(value, int | float) else str(value))
    if category is None:
        raise OptionError(
            f"{quoted(column.name)} has no value {quoted(value)}. It has {quoted_list(column.categories)}."
        )
    return float(category)
