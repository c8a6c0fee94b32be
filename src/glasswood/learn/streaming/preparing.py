"""From a table's parts to a plan and a stream: the survey, the schema, the bins and the hold-outs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from glasswood.data.options import ReadOptions
from glasswood.data.origin import counted, quoted, quoted_list
from glasswood.data.parts import PIECE_CELLS, Part
from glasswood.data.parts.survey import MOST_CATEGORIES, SURVEYED_ROWS, Survey
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.procedure.planning import Columns, Plan
from glasswood.learn.streaming.bins import QUANTILE_BINS, Binning
from glasswood.learn.streaming.engine import Engine
from glasswood.learn.streaming.sampled_plan import sampled_plan
from glasswood.learn.streaming.stream import DRAWS, Reader, Stream

_SIZING_ROWS, _SAMPLED_ROWS, _SCORED_ROWS = 150_000, 400_000, 500_000
_CELLS_OF_A_SAMPLE = 5_000_000
_SCORES_HELD = 10_000_000
_SHARE_HELD_OUT = 0.15
_BYTES_A_PIECE_CELL = 200
"""Of the limit, for each cell of a piece in each thread. Reading, encoding and binning take about a third."""
_BYTES_A_SUM = 400


@dataclass(frozen=True)
class Parts:
    name: str
    parts: Sequence[Any]
    """Each is a `Part`, or a Dask task that gives one."""
    sizes: Sequence[float]
    """In any unit."""
    options: ReadOptions


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    """Its tables hold a sample."""
    stream: Stream
    n_rows: int
    scored: range
    """The draws that score the model."""


def prepare(
    data: Parts,
    survey: Survey,
    columns: Columns,
    learner: str | None,
    test_share: float | None,
    seed: int,
    engine: Engine,
    memory: int,
) -> Prepared:
    """`test_share` is None for the usual hold-out."""
    n_rows = sum(survey.n_rows)
    planned = sampled_plan(survey, survey.sampled(data.name, data.options), columns, learner, seed)
    witness, sample = planned.whole, planned.table
    complete = {name for name, values in survey.values.items() if values.complete}
    _check_categories(witness, complete)
    binning, schema = Binning.of(witness, sample, complete), witness.schema

    def draws_for(rows: float, share: float) -> int:
        return round(DRAWS * min(share, rows / n_rows))

    most_rows = _CELLS_OF_A_SAMPLE / len(schema.columns)
    scored = draws_for(min(_SCORED_ROWS, _SCORES_HELD / max(1, len(schema.target.classes))), _SHARE_HELD_OUT)
    held = scored if test_share is None else round(DRAWS * test_share)
    sizing = range(held, held + draws_for(min(_SIZING_ROWS, most_rows), _SHARE_HELD_OUT * (1 - held / DRAWS)))
    sampled = range(sizing.stop, min(DRAWS, sizing.stop + draws_for(min(_SAMPLED_ROWS, most_rows), 1)))
    stream = Stream(
        engine,
        list(zip(data.parts, accumulate(survey.n_rows, initial=0), strict=False)),
        Reader(schema, planned.roles.get("weight"), seed, _piece_cells(engine, memory)),
        binning,
        sizing,
        sampled,
        int(np.clip(memory // _BYTES_A_SUM, 500_000, 4_000_000)),
    )
    notes = [
        f"The table has {counted(n_rows, 'row')} and is streamed in {counted(len(data.parts), 'part')}. "
        f"The kinds of column and the checks come from a sample of {sample.n_rows:,}.",
        *survey.notes,
        *(f"In the sample: {note}" for note in planned.notes),
    ]
    binned = [
        column.name for column, is_exact in zip(schema.columns, binning.is_exact, strict=True) if not is_exact
    ]
    if binned and planned.learner.name != "naive-bayes":
        notes.append(f"Each of these is cut into at most {QUANTILE_BINS} bins: {quoted_list(binned)}.")
    summary = replace(planned, whole=sample, notes=notes)
    return Prepared(summary, stream, n_rows, range(min(held, draws_for(4 * _SCORED_ROWS, 1))))


def _piece_cells(engine: Engine, memory: int) -> int:
    return int(np.clip(memory // (_BYTES_A_PIECE_CELL * engine.threads), 100_000, PIECE_CELLS))


def survey_of(data: Parts, columns: Columns, seed: int, engine: Engine, memory: int) -> Survey:
    cells = _piece_cells(engine, memory)
    targets = [columns.target] if isinstance(columns.target, str) else columns.target or []
    whole = sum(data.sizes) or 1
    quotas = [math.ceil(SURVEYED_ROWS * size / whole) for size in data.sizes]
    work = partial(_surveyed, cells, [*targets, *columns.kinds], abs(seed))
    return engine.total(work, list(zip(data.parts, range(len(quotas)), quotas, strict=True)))


def _surveyed(cells: int, named: list[str], seed: int, part: Part, place: int, quota: int) -> Survey:
    return Survey.of(part, seed * 1_000_003 + place, quota, cells, named)


def _check_categories(witness: Table, complete: set[str]) -> None:
    for column in witness.schema.columns:
        if column.kind not in ("numeric", "date", "text") and column.name not in complete:
            raise OptionError(
                f"{quoted(column.name)} has too many categories to stream; the limit is {MOST_CATEGORIES:,}. "
                "Leave it out with --ignore or, if it has fewer, declare it categorical with --type."
            )
