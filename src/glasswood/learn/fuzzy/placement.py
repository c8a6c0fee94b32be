"""Terms for a column of numbers or dates: cut it into intervals, then give each interval a shape."""

import math
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from glasswood.data.schema import Column
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.fuzzy.bins import thresholds_at
from glasswood.learn.fuzzy.cuts import SortedColumn, by_class, clusters, equal_frequency, short
from glasswood.models.conditions import Interval
from glasswood.models.fuzzy.terms import Slope, Term, term_names
from glasswood.models.wording import listing

MOST_TERMS = 100

_ROWS_SAMPLED = 50_000
_HALF_HEIGHT = math.sqrt(2 * math.log(2))
"""A Gaussian is 0.5 at so many standard deviations."""


@dataclass(frozen=True)
class Design:
    """How terms are made for the columns that the user wrote none for."""

    n_terms: int = 3
    shape: str = "trapezoid"
    placement: str = "class"

    def __post_init__(self) -> None:
        check_choice("shape", self.shape, ("triangle", "trapezoid", "gaussian"))
        check_choice("placement", self.placement, ("class", "quantiles", "clusters"))
        count = self.n_terms
        if not (isinstance(count, Integral) and 2 <= count <= MOST_TERMS):
            raise OptionError(f"n_terms must be a whole number from 2 to {MOST_TERMS}, not {count!r}.")


def check_choice(option: str, value: Any, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise OptionError(f"{option} must be {listing(list(choices))}, not {value!r}.")


def sampled_rows(table: Table, seed: int) -> np.ndarray | None:
    """More rows than these would not move the terms visibly. None stands for all."""
    if table.n_rows <= _ROWS_SAMPLED:
        return None
    return np.sort(np.random.default_rng(seed).choice(table.n_rows, _ROWS_SAMPLED, replace=False))


def placed_terms(
    table: Table, index: int, design: Design, sample: np.ndarray | None
) -> tuple[Term | Interval, ...]:
    """Empty for a column with fewer than two values."""
    column, rows = table.schema.columns[index], SortedColumn.of(table, index, sample)
    if sample is not None and (not len(rows.gaps) or len(rows.values) < len(sample) // 10):
        rows = SortedColumn.of(table, index)
    if not len(rows.gaps):
        return ()
    cuts = _cuts(rows, design)
    below, above = rows.values[cuts - 1], rows.values[cuts]
    if column.wide:
        # The keys of integers past 2**53 keep their order but not their distances, so no slope fits them.
        bounds = thresholds_at(table, index, rows, cuts)
        return tuple(Interval(index, low, high) for low, high in pairwise([None, *bounds.tolist(), None]))
    points = _shortened(column, rows.medians(cuts).tolist(), (below / 2 + above / 2).tolist())
    borders = [_border(column, design.shape, *points[at : at + 3]) for at in range(0, 2 * len(cuts), 2)]
    falls, rises = zip(*borders, strict=True)
    names = term_names(len(cuts) + 1, dates=column.kind == "date")
    return tuple(Term(*parts) for parts in zip(names, (None, *rises), (*falls, None), strict=True))


def _cuts(rows: SortedColumn, design: Design) -> np.ndarray:
    if design.placement != "class":
        return (clusters if design.placement == "clusters" else equal_frequency)(rows, design.n_terms)
    cuts = by_class(rows, design.n_terms, mdl=False)
    # A column that says nothing alone may still matter beside another.
    return cuts if len(cuts) else equal_frequency(rows, design.n_terms)


def _shortened(column: Column, centres: list[float], middles: list[float]) -> list[float]:
    """Centre, border, centre and so on. What is printed is the term itself, so the numbers are kept short."""
    points = [*(point for pair in zip(centres, middles, strict=False) for point in pair), centres[-1]]
    gaps = [math.inf, *(high - low for low, high in pairwise(points)), math.inf]
    return [short(column.kind, point, min(gaps[at : at + 2])) for at, point in enumerate(points)]


def _border(column: Column, shape: str, low: float, middle: float, high: float) -> tuple[Slope, Slope]:
    """The fall of the term centred on `low`, and the rise of the next. Both are 0.5 at their crossing."""
    reach = min(middle - low, high - middle)
    if shape == "gaussian":
        feet = [
            short(column.kind, top + (middle - top) / _HALF_HEIGHT, abs(middle - top) / 2)
            for top in (low, high)
        ]
        if low < feet[0] <= feet[1] < high:
            return Slope(feet[0], low, "gaussian"), Slope(feet[1], high, "gaussian")
    elif shape == "trapezoid":
        foot, top = (short(column.kind, middle + side * reach, reach) for side in (-1, 1))
        if foot < top:
            low, high = max(low, foot), min(high, top)
    return Slope(high, low), Slope(low, high)
