"""Candidate elimination (Mitchell, 1982): the most specific and the most general hypotheses that fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from glasswood.data.table import Table
from glasswood.errors import DataError, OptionError
from glasswood.learn.concepts.examples import MOST_STEPS, Examples, narrowed
from glasswood.learn.concepts.hierarchies import with_hierarchies
from glasswood.learn.options import Options, Watcher
from glasswood.models.concepts.model import VersionSpaceModel
from glasswood.models.concepts.space import Box, count_around, covers, meets
from glasswood.models.concepts.votes import Votes

DEFAULT_MAX_GENERAL = 1_000

_HIGHEST_MAX_GENERAL = 20_000
_ROWS_CHECKED_AT_ONCE = 512
_LARGEST_G_COUNTED = 100
"""In a step. Counting takes longer than learning."""


class GeneralTooLarge(DataError):
    pass


@dataclass(frozen=True)
class BoundaryStep:
    row: int
    """Counting from 1."""
    positive: bool
    S: str
    G: list[str]
    hypotheses: int | None
    """None where they were not counted."""


def fit(table: Table, options: Options, watcher: Watcher) -> VersionSpaceModel:
    """The result is the same in any order, so the rows are taken in the one that keeps G smallest."""
    limit = DEFAULT_MAX_GENERAL if options.max_general is None else options.max_general
    if not (isinstance(limit, Integral) and 1 <= limit <= _HIGHEST_MAX_GENERAL):
        raise OptionError(
            f"max_general must be a whole number from 1 to {_HIGHEST_MAX_GENERAL:,}, not {limit!r}."
        )
    examples = Examples(table, *with_hierarchies(table.schema, options.value_hierarchy), options.positive)
    space, rows, inside = examples.space, examples.rows, examples.inside
    specific, general = space.around(rows[inside]) if inside.any() else None, space.anything[None]
    negatives = _near_misses_first(examples, specific)
    for start in range(0, len(negatives), _ROWS_CHECKED_AT_ONCE):
        block = negatives[start : start + _ROWS_CHECKED_AT_ONCE]
        for row in block[count_around(general, rows[block], rows[block]) > 0]:
            general = _specialised(examples, general, row, specific, limit)
        watcher.progress(start / len(negatives))
    if watcher.steps is not None:
        watcher.steps.extend(_steps(examples, limit))
    members = tuple(map(space.hypothesis, _sorted(general)))
    return VersionSpaceModel(general=members, **examples.model_fields("version-space", options, specific))


def _near_misses_first(examples: Examples, specific: Box | None) -> np.ndarray:
    """A negative that differs from S in few ways leaves few ways to specialise."""
    negatives = np.flatnonzero(~examples.inside)
    if specific is None:
        return negatives
    rows = examples.rows[negatives]
    distances = np.maximum(specific[0] - rows, rows - specific[1]).clip(0)
    return negatives[np.lexsort((distances.sum(axis=1), np.count_nonzero(distances, axis=1)))]


def _specialised(examples: Examples, general: Box, row: int, specific: Box | None, limit: int) -> Box:
    """G without the members that cover a negative row, and with their least specialisations that don't."""
    misses = ~meets(general, examples.rows[row])
    n_misses = misses.sum(axis=1)
    wrong, parts = general[n_misses == 0], [general[n_misses > 0]]
    for column, span in examples.specialisations(row, specific) if len(wrong) else ():
        new = np.unique(narrowed(wrong, column, span), axis=0)
        # A more general hypothesis would have to leave the row out by this column, and by no other.
        rivals = np.concatenate([new, general[(n_misses == 1) & misses[:, column]]])
        parts.append(new[count_around(rivals, new[:, 0], new[:, 1]) == 1])
        if sum(map(len, parts)) > limit:
            raise GeneralTooLarge(
                f"G passes its limit of {limit:,} hypotheses at row {examples.table.positions[row] + 1:,}: "
                "the negative examples differ from the positive ones in too many ways. Use --model "
                "current-best, which keeps one hypothesis; or ignore some columns, or raise --max-general."
            )
    return np.concatenate(parts)


def _sorted(general: Box) -> list[Box]:
    """Shortest first, then by column."""
    return sorted(
        general, key=lambda box: (np.count_nonzero(box[0] >= 0), (box[0] < 0).tolist(), box.tolist())
    )


def _steps(examples: Examples, limit: int) -> Iterator[BoundaryStep]:
    """The boundaries after each row, in the order given."""
    space, specific, general = examples.space, None, examples.space.anything[None]
    for row, point in enumerate(examples.rows[:MOST_STEPS]):
        if examples.inside[row]:
            specific = space.around(point[None] if specific is None else np.vstack([specific, point]))
            general = general[covers(general, point)]
        else:
            try:
                general = _specialised(examples, general, row, specific, limit)
            except GeneralTooLarge:
                examples.notes.append(
                    f"The steps stop early: in the order given, G passes {limit:,} hypotheses."
                )
                return
        votes = (
            None if specific is None or len(general) > _LARGEST_G_COUNTED else Votes(space, specific, general)
        )
        yield BoundaryStep(
            int(examples.table.positions[row]) + 1,
            bool(examples.inside[row]),
            examples.worded(specific),
            list(map(examples.worded, _sorted(general))),
            votes.count if votes and votes.exact else None,
        )
    if len(examples.rows) > MOST_STEPS:
        examples.notes.append(f"The steps stop after {MOST_STEPS} rows.")
