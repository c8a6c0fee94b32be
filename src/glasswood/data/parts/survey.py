"""A first pass over every part, which finds what a schema needs: a sample, and each column's values."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import polars as pl

from glasswood.data.formats.sheet import Sheet
from glasswood.data.options import ReadOptions
from glasswood.data.origin import match_name
from glasswood.data.parts import Part
from glasswood.data.parts.agreement import Shape, compact, stacked
from glasswood.data.source import Source

MOST_CATEGORIES = 65_000
MOST_EXACT_NUMBERS = 1_000

_MOST_NOTES = 30


@dataclass(frozen=True)
class Values:
    """One column's distinct values or, where they are over the limit, its extremes and any blank."""

    series: pl.Series
    complete: bool
    limit: int

    @staticmethod
    def of(series: pl.Series, is_named: bool) -> "Values":
        """A column that the user named may be categories, even if it is written in numbers."""
        if isinstance(series.dtype, pl.List):
            series = series.explode().drop_nulls().unique(maintain_order=True).reshape((-1, 1)).arr.to_list()
        head = series.head(4 * MOST_EXACT_NUMBERS)
        limit = MOST_EXACT_NUMBERS if _are_numbers(head) and not is_named else MOST_CATEGORIES
        return Values._of(series, head.n_unique() <= limit, limit)

    @staticmethod
    def _of(series: pl.Series, complete: bool, limit: int) -> "Values":
        if complete and len(distinct := series.unique(maintain_order=True)) <= limit:
            return Values(distinct, True, limit)
        rows = [series.is_null().arg_max() if series.null_count() else 0]
        if series.dtype.is_integer():
            rows += [series.arg_min(), series.arg_max()]
        elif series.dtype.is_float() and (is_nan := series.is_nan()).any():
            rows.append(is_nan.arg_max())
        return Values(series.gather([row or 0 for row in rows]), False, limit)

    def __add__(self, other: "Values") -> "Values":
        both = stacked([self.series.to_frame(), other.series.to_frame()]).to_series()
        return Values._of(both, self.complete and other.complete, max(self.limit, other.limit))


def _are_numbers(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype.is_numeric() or cells.dtype.is_temporal()
    return bool(cells.str.contains(r"^-?(?:0|[1-9]\d*)[.,]\d").sum() > len(cells) / 2)


@dataclass(frozen=True)
class Survey:
    shape: Shape
    n_rows: tuple[int, ...]
    """Of each part."""
    sample: pl.DataFrame
    draws: np.ndarray
    """Each row drew a number from 0 to 1. The sample holds every row that drew less than `cutoff`."""
    cutoff: float
    values: dict[str, Values]
    notes: tuple[str, ...]
    separator: str | None

    @staticmethod
    def of(part: Part, seed: int, quota: int, cells: int, named: Collection[str]) -> "Survey":
        random = np.random.default_rng(seed)
        surveys = (Survey._of_piece(source, random, quota, named) for source in part.pieces(cells))
        whole = reduce(lambda so_far, later: (so_far + later)._at_most(quota), surveys)
        return replace(whole, n_rows=(sum(whole.n_rows),))

    @staticmethod
    def _of_piece(
        source: Source, random: np.random.Generator, quota: int, named: Collection[str]
    ) -> "Survey":
        frame, wanted = source.frame, {match_name(name, source.columns) for name in named}
        values = {series.name: Values.of(series, place in wanted) for place, series in enumerate(frame)}
        draws, notes = random.random(frame.height), tuple(source.notes)
        whole = Survey(
            Shape.of(source), (frame.height,), frame, draws, 1.0, values, notes, source.sheet.separator
        )
        return whole._at_most(quota)

    def _at_most(self, quota: int) -> "Survey":
        return (
            self if len(self.draws) <= quota else self._below(float(np.partition(self.draws, quota)[quota]))
        )

    def _below(self, cutoff: float) -> "Survey":
        kept = np.flatnonzero(self.draws < cutoff)
        return replace(self, sample=compact(self.sample[kept]), draws=self.draws[kept], cutoff=cutoff)

    def __add__(self, later: "Survey") -> "Survey":
        shape, cutoff = self.shape.joined(later.shape), min(self.cutoff, later.cutoff)
        first, second = self._below(cutoff), later._below(cutoff)
        both = {name: own + later.values[name] for name, own in self.values.items() if name in later.values}
        return Survey(
            shape,
            self.n_rows + later.n_rows,
            stacked([first.sample, second.sample]),
            np.concatenate([first.draws, second.draws]),
            cutoff,
            self.values | later.values | both,
            tuple(dict.fromkeys(self.notes + later.notes))[:_MOST_NOTES],
            self.separator,
        )

    def witness(self, name: str, options: ReadOptions, *, sample_alone: bool = False) -> Source:
        """The sample, then made-up rows with every value that it missed: the whole table's schema."""
        sample = self.sample
        missed = [_missed(values.series, sample[column]) for column, values in self.values.items()]
        filler = sample[np.arange(max(map(len, missed))) % max(1, sample.height)] if sample.height else sample
        made_up = [
            stacked([own.to_frame(), filler[own.name].slice(len(own)).to_frame()]).to_series()
            for own in missed
        ]
        frame = sample if sample_alone else stacked([sample, pl.DataFrame(made_up)])
        return Source(name, [], Sheet(frame, lambda row: row + 1, "sampled row", self.separator), options)


def _missed(values: pl.Series, sampled: pl.Series) -> pl.Series:
    both = stacked([sampled.to_frame(), values.to_frame()]).to_series()
    if isinstance(both.dtype, pl.List):
        return both.slice(len(sampled))
    return both.slice(len(sampled)).filter(both.is_first_distinct().slice(len(sampled)))
