"""The chart on a fuzzy split's card: its terms, over the rows that reach it."""

from collections.abc import Sequence

import numpy as np

from glasswood.data.schema import Column
from glasswood.data.table import Table
from glasswood.export.picture.distributions import (
    HEIGHT,
    MIN_ROWS,
    Charts,
    Rows,
    round_step,
    rounded_key,
    trimmed_range,
)
from glasswood.export.picture.palette import Palette
from glasswood.export.picture.shapes import PADDING, Face
from glasswood.models.conditions import Interval
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.fuzzy.terms import Given, Term

_MOST_BINS = 20
_SAMPLES_OF_A_CURVE = 48
_MOST_CELLS = 8_000_000
_FEWEST_ROWS_SAMPLED = 2000
_WIDTHS_SHOWN = {"linear": 0, "smooth": 0, "sigmoid": 0.5, "gaussian": 1.5}
"""How far past its foot a slope is still visibly above 0."""


def bin_edges(column: Column, terms: Sequence[Term], keys: np.ndarray) -> np.ndarray | None:
    """Round bins that span the terms' slopes and all but the outermost keys. None if no axis holds them."""
    if column.categories:
        return np.arange(len(column.categories) + 1) - 0.5
    finite = keys[np.isfinite(keys)]
    points = list(trimmed_range(finite)) if len(finite) >= MIN_ROWS else []
    for slope in (slope for term in terms for slope in (term.rise, term.fall) if slope):
        # Where there are rows, they say how much of a long tail matters.
        beyond = _WIDTHS_SHOWN[slope.curve] * (len(finite) < MIN_ROWS)
        points += [slope.foot - beyond * (slope.top - slope.foot), slope.top]
    low, high = min(points, default=0.0), max(points, default=0.0)
    size = max(abs(low), abs(high))
    if column.wide or not (size < 1e290 and high - low > max(1e-290, 1e-12 * size)):
        return None
    is_whole = len(finite) > 0 and bool((finite == np.floor(finite)).all())
    step = round_step(max((high - low) / _MOST_BINS, is_whole))
    edges = step * np.arange(np.floor(low / step), np.floor(high / step) + 2)
    return edges - 0.5 if is_whole and step == 1 else edges


def bins_of(keys: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Outliers join the bins at the ends, and blanks get one of their own after the last."""
    return np.where(np.isnan(keys), len(edges) - 1, np.searchsorted(edges[1:-1], keys, side="right"))


def outline(term: Term, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """Keys and degrees that trace a term, with its corners exact."""
    slopes = [slope for slope in (term.rise, term.fall) if slope]
    corners = np.array([low, high, *(end for slope in slopes for end in (slope.foot, slope.top))])
    parts = [corners, np.nextafter(corners, np.inf), np.nextafter(corners, -np.inf)]
    is_straight = all(slope.curve == "linear" for slope in slopes)
    if not is_straight:
        parts.append(np.linspace(low, high, _SAMPLES_OF_A_CURVE))
        parts += [np.linspace(3 * slope.foot - 2 * slope.top, slope.top, 13) for slope in slopes]
    elif term.rise and term.fall:
        # Slopes that overlap meet below 1.
        up, down = term.rise.top - term.rise.foot, term.fall.foot - term.fall.top
        parts.append(np.array([term.rise.foot + (term.fall.foot - term.rise.foot) * (up / (up + down or 1))]))
    keys = np.unique(np.clip(np.concatenate(parts), low, high))
    return keys, term.degrees(keys)


class Memberships(Charts):
    """Charts any split of a fuzzy tree. A row counts by its degree at the node."""

    def __init__(self, model: FuzzyModel, table: Table | None, palette: Palette) -> None:
        super().__init__(palette)
        most = max(_FEWEST_ROWS_SAMPLED, _MOST_CELLS // model.n_nodes)
        if table is not None and table.n_rows > most:
            table = table.take(np.sort(np.random.default_rng(0).choice(table.n_rows, most, replace=False)))
        self._model, self._table = model, table
        self._reach = None if table is None else model.node_degrees(table)

    def draw(self, face: Face, node: int) -> bool:
        edges = [edge for child in self._model.tree.children(node) if (edge := self._model.edges[child])]
        index, first = edges[0].column, edges[0].term
        column, terms = self._model.schema.columns[index], [e.term for e in edges if isinstance(e.term, Term)]
        rows, shares = self._rows_at(node, index)
        if terms:
            return self._draw_terms(face, rows, column, terms)
        if isinstance(first, Given) or not len(shares):
            return False
        if column.categories:
            self._draw_categories(face, rows, column, shares)
            return True
        threshold = first.high if isinstance(first, Interval) and not column.wide else None
        return threshold is not None and self._draw_histogram(face, rows, column, threshold)

    def _rows_at(self, node: int, index: int) -> tuple[Rows, np.ndarray]:
        table = self._table
        if table is None or self._reach is None or self._reach[:, node].sum() < MIN_ROWS:
            return Rows(*np.zeros((3, 0))), np.zeros(0)
        reached = np.flatnonzero(self._reach[:, node] > 1e-3)
        shares = self._reach[reached, node]
        return Rows(
            table.column(index)[reached], table.targets[reached], table.row_weights[reached] * shares
        ), shares

    def _draw_terms(self, face: Face, rows: Rows, column: Column, terms: list[Term]) -> bool:
        edges = bin_edges(column, terms, rows.keys)
        if edges is None:
            return False
        width, floor = self._draw_bars(face, rows, bins_of(rows.keys, edges), len(edges) - 1)
        low, high = float(edges[0]), float(edges[-1])
        for term in terms:
            keys, degrees = outline(term, low, high)
            across, down = PADDING + width * (keys - low) / (high - low), floor - (HEIGHT + 2) * degrees
            face.lines.append(
                "M" + "L".join(dict.fromkeys(f"{x:.1f} {y:.1f}" for x, y in zip(across, down, strict=True)))
            )
        step = float(edges[1] - edges[0])
        inset = 0.5 * (step == 1 and not low.is_integer())
        ends = (low + inset, high - inset)
        self._write_ends(
            face, column, [end if inset else rounded_key(column, end, step) for end in ends], width
        )
        return True
