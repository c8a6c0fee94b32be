"""The chart on a split's card: how the rows that reach it spread over its column.

The charts are aggregates. They are binned, their ends are rounded and trimmed of outliers, small nodes get
none, and rare categories are pooled.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from glasswood.data.schema import MICROSECONDS_A_DAY, Column
from glasswood.data.table import Table
from glasswood.export.picture.lettering import text_width, wrap
from glasswood.export.picture.palette import NEUTRAL, Palette
from glasswood.export.picture.shapes import PADDING, Box, Face, Text
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import key_text

MIN_ROWS = 10
"""Fewer rows than this are not summarised, since the summary would nearly be the rows."""
MIN_CATEGORY_ROWS = 5

_MOST_BINS = 24
_ROWS_A_BIN = 4
_MOST_CATEGORIES = 4
HEIGHT = 34
_LEAST_BAR = 2
_BLANK_SLOT = 30
_TICK_SIZE = 10

Parts = list[tuple[str, float]]


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on, in any decade, that is at least this."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least * (1 - 1e-9))


def rounded_key(column: Column, key: float, step: float) -> float:
    """A key with no digit finer than the step's first, or a whole day where the step spans hours."""
    if column.kind == "date" and step > MICROSECONDS_A_DAY / 10:
        return float(key // MICROSECONDS_A_DAY * MICROSECONDS_A_DAY)
    digits = -math.floor(math.log10(step))
    return round(float(key) + step * 1e-6, digits) + 0.0


def class_parts(palette: Palette, weights: np.ndarray, first: int | None = None) -> Parts:
    """The colour and share of each class that is large enough to see."""
    shares = weights / (weights.sum() or 1)
    present = sorted(np.flatnonzero(shares > 0.002).tolist(), key=lambda position: position != first)
    return [(palette.classes[position], float(shares[position])) for position in present]


def label_parts(palette: Palette, weights: np.ndarray, total: float) -> Parts:
    """`weights` belong to the coloured labels, and the rest of `total` is grey."""
    shares = (weights / (total or 1)).tolist()
    parts = [(palette.classes[at], share) for at, share in zip(palette.coloured, shares, strict=True)]
    return [part for part in (*parts, (NEUTRAL, 1 - sum(shares))) if part[1] > 0.002]


class Rows(NamedTuple):
    keys: np.ndarray
    y: Any
    """As in `Table.y` or, for sets of labels, a sparse matrix: each coloured label's part of each row."""
    weights: np.ndarray


class Charts:
    """Draws rows on a face."""

    def __init__(self, palette: Palette) -> None:
        self._palette = palette

    def _bars(self, rows: Rows, groups: np.ndarray, n_groups: int) -> list[tuple[float, Parts]]:
        """Each group's size relative to the largest, and its colours."""
        sizes = np.bincount(groups, rows.weights, n_groups)
        if rows.y.ndim == 2:
            sums = ((groups == np.arange(n_groups)[:, None]) * rows.weights) @ rows.y
            parts = [label_parts(self._palette, own, size) for own, size in zip(sums, sizes, strict=True)]
        elif n_classes := len(self._palette.classes):
            counts = np.bincount(groups * n_classes + rows.y, rows.weights, n_groups * n_classes)
            parts = [class_parts(self._palette, group) for group in counts.reshape(n_groups, n_classes)]
        else:
            means = np.bincount(groups, rows.y * (rows.weights / sizes[groups]), n_groups)
            parts = [[(self._palette.colour(mean), 1.0)] for mean in means.tolist()]
        return list(zip((sizes / sizes.max()).tolist(), parts, strict=True))

    def _draw_categories(self, face: Face, rows: Rows, column: Column, shares: np.ndarray) -> None:
        keys, groups = np.unique(rows.keys, return_inverse=True)
        counts = np.bincount(groups, shares)
        room = _MOST_CATEGORIES - (len(keys) > _MOST_CATEGORIES)
        commonest = np.argsort(-counts, kind="stable")[:room]
        named = np.sort(commonest[counts[commonest] >= MIN_CATEGORY_ROWS])
        names = [key_text(column, key) for key in keys[named]]
        if n_pooled := len(keys) - len(named):
            names.append(f"{n_pooled:,} other {'value' if n_pooled == 1 else 'values'}")
        places = np.full(len(keys), len(named))
        places[named] = np.arange(len(named))
        self._draw_groups(face, rows, places[groups], names)

    def _draw_groups(self, face: Face, rows: Rows, groups: np.ndarray, names: list[str]) -> None:
        face.height += 1
        for name, (size, parts) in zip(names, self._bars(rows, groups, len(names)), strict=True):
            if size:
                face.write(wrap(name, face.inner_width, _TICK_SIZE, 1), "gw-tick", 12)
                face.height += 3
                face.bar(parts, max(_LEAST_BAR, size * face.inner_width), 4)

    def _draw_histogram(self, face: Face, rows: Rows, column: Column, threshold: float) -> bool:
        grid = _grid(rows.keys[np.isfinite(rows.keys)], threshold)
        if grid is None:
            return False
        step, n_left, n_bins = grid
        blank = np.isnan(rows.keys)
        # The threshold is a bin's edge, so no bar mixes the two branches.
        edges = threshold + step * np.arange(1 - n_left, n_bins - n_left)
        bins = np.where(blank, n_bins, np.searchsorted(edges, rows.keys))
        width, floor = self._draw_bars(face, rows, bins, n_bins)
        x = PADDING + n_left * width / n_bins - 0.6
        face.boxes.append(Box(x, floor - HEIGHT - 2, 1.2, HEIGHT + 6, style="gw-ink"))
        first, last = float(edges[0]) - step / 2, float(edges[-1]) + step / 2
        if not (rows.keys < 0).any():
            first = max(first, 0.0)
        self._write_ends(face, column, [rounded_key(column, middle, step) for middle in (first, last)], width)
        return True

    def _draw_bars(self, face: Face, rows: Rows, bins: np.ndarray, n_bins: int) -> tuple[float, float]:
        """A bar for each bin, and one for the blanks in bin `n_bins`. Returns the axis's width and height."""
        has_blanks = bool((bins == n_bins).any())
        width = face.inner_width - _BLANK_SLOT * has_blanks
        pitch, floor = width / n_bins, face.height + 7 + HEIGHT
        for place, (size, parts) in enumerate(self._bars(rows, bins, n_bins + 1) if len(bins) else ()):
            x, bar_width = (place * pitch + 0.4, pitch - 0.8) if place < n_bins else (width + 14, 7)
            y, height = floor, max(_LEAST_BAR, size * HEIGHT)
            for colour, share in parts if size else ():
                y -= share * height
                face.boxes.append(Box(PADDING + x, y, bar_width, share * height, colour))
        face.boxes.append(Box(PADDING, floor, width, 1, style="gw-axis"))
        face.height = floor + 13
        if has_blanks:
            face.texts.append(Text(PADDING + face.inner_width, face.height, "blank", "gw-tick gw-end"))
        return width, floor

    def _write_ends(self, face: Face, column: Column, keys: list[float], width: float) -> None:
        low, high = (tick_text(column, key) for key in keys)
        if text_width(f"{low}  {high}", _TICK_SIZE) <= width:
            face.texts.append(Text(PADDING, face.height, low, "gw-tick"))
            face.texts.append(Text(PADDING + width, face.height, high, "gw-tick gw-end"))


class Distributions(Charts):
    """Sends a table down a tree once, then charts any of its splits."""

    def __init__(self, model: TreeModel, table: Table, palette: Palette) -> None:
        super().__init__(palette)
        self._tree, self._table = model.tree, table
        self._columns: dict[int, np.ndarray] = {}
        self._weights = table.row_weights
        self._y = table.targets if table.labels is None else _divided(table.labels, palette)
        # Sorted in the reading order of where they end, the rows below any node are one run.
        self._rank = np.argsort(model.tree.preorder)
        self._n_below = model.tree.summed_upward(np.ones(model.n_nodes, np.int64))
        arrivals = model.walker.arrivals(table)
        order = np.argsort(self._rank[arrivals.node], kind="stable")
        self._rows, self._ends = arrivals.row[order], self._rank[arrivals.node[order]]
        self._shares = np.ones(len(order)) if arrivals.share is None else arrivals.share[order]

    def draw(self, face: Face, node: int) -> bool:
        """Add the node's chart to a face, or return False if it gets none."""
        run = slice(*np.searchsorted(self._ends, [self._rank[node], self._rank[node] + self._n_below[node]]))
        positions, shares = self._rows[run], self._shares[run]
        if shares.sum() < MIN_ROWS:
            return False
        index, threshold = int(self._tree.column[node]), float(self._tree.threshold[node])
        if index not in self._columns:
            self._columns[index] = self._table.column(index)
        column = self._table.schema.columns[index]
        rows = Rows(self._columns[index][positions], self._y[positions], self._weights[positions] * shares)
        if threshold == np.inf:
            self._draw_groups(face, rows, np.isnan(rows.keys).astype(np.intp), ["not blank", "blank"])
        elif column.categories:
            self._draw_categories(face, rows, column, shares)
        else:
            return not column.wide and self._draw_histogram(face, rows, column, threshold)
        return True


def _divided(labels: Any, palette: Palette) -> Any:
    """A row is divided equally among its labels."""
    return labels[:, palette.coloured].multiply(1 / np.diff(labels.indptr).clip(1)[:, None]).tocsr()


def tick_text(column: Column, key: float) -> str:
    """A date at midnight loses its time of day, for which there is no room."""
    return key_text(column, key).removesuffix(" 00:00:00")


def trimmed_range(finite: np.ndarray) -> tuple[float, float]:
    """The ends of some keys, without the outermost, which would tell of single rows."""
    trimmed = max(2, len(finite) // 100)
    low, high = np.partition(finite, [trimmed, -1 - trimmed])[[trimmed, -1 - trimmed]].tolist()
    return low, high


def _grid(finite: np.ndarray, threshold: float) -> tuple[float, int, int] | None:
    """The width of a bin, how many lie left of the threshold, and how many there are."""
    if len(finite) < MIN_ROWS:
        return None
    low, high = trimmed_range(finite)
    span = max(high, threshold) - min(low, threshold)
    whole = bool((finite == np.floor(finite)).all())
    if not (span > 1e-290 or whole) or not max(abs(low), abs(high), abs(threshold)) < 1e290:
        return None
    step = round_step(max(span / min(_MOST_BINS, max(3, len(finite) // _ROWS_A_BIN)), whole))
    n_left = max(1, math.floor((threshold - low) / step) + 1)
    return step, n_left, n_left + max(1, math.ceil((high - threshold) / step))
