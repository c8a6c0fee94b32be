"""The soft thresholds of a tree: where they start, how they are shared, and how they become short numbers."""

import math
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from glasswood.data.schema import MICROSECONDS_A_DAY, Column
from glasswood.data.table import Table
from glasswood.models.conditions import branch_conditions
from glasswood.models.tree import Tree

_MOST_USUAL_DISTANCES = 3.0
_ALIKE = 0.5
"""Two slopes become one if their feet and tops together differ by less than this share of their width."""
_MOST_ON_A_COLUMN = 6
"""Seven terms have names in words. Past that, slopes that overlap are joined more readily."""
_ALIKE_IF_CROWDED = 1.5


@dataclass(frozen=True)
class Slopes:
    """An item for each slope. `shift` and `log_width` are tuned, in units of `scale`."""

    column: np.ndarray
    origin: np.ndarray
    """The middle of the crisp threshold's gap."""
    scale: np.ndarray
    """The spread of the rows that the crisp test divided."""
    gap: np.ndarray
    """Between the nearest keys on either side. On the training rows, a slope this narrow is crisp."""
    weight: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """The column's range. No slope leaves it, so the lowest and the highest term reach 1 on real values."""
    shift: np.ndarray
    log_width: np.ndarray
    of_node: np.ndarray
    """Each node's slope, or -1."""

    def __len__(self) -> int:
        return len(self.column)

    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        middle, half = self.origin + self.scale * self.shift, self.scale * np.exp(self.log_width) / 2
        return np.maximum(self.low, middle - half), np.minimum(self.high, middle + half)

    def ranks(self, end: np.ndarray) -> np.ndarray:
        """The order that puts each column's feet, or tops, from low to high."""
        return np.lexsort((end, self.column))

    def on_nodes(self, per_slope: np.ndarray) -> np.ndarray:
        return np.append(per_slope, np.nan)[self.of_node]

    def from_nodes(self, per_node: np.ndarray) -> np.ndarray:
        return np.bincount(self.of_node + 1, per_node, len(self) + 1)[1:]

    def grouped(self, groups: list[list[int]]) -> Self:
        """One slope for each group: the average of its members. Slopes in no group are dropped."""
        place = np.full(len(self) + 1, -1)
        for number, members in enumerate(groups):
            place[members] = number
        weight = np.bincount(place[:-1] + 1, self.weight, len(groups) + 1)[1:]

        def mean(values: np.ndarray) -> np.ndarray:
            return np.bincount(place[:-1] + 1, self.weight * values, len(groups) + 1)[1:] / weight

        scale, first = mean(self.scale), np.array([members[0] for members in groups], np.intp)
        return replace(
            self, column=self.column[first], origin=mean(self.origin), scale=scale, gap=mean(self.gap),
            weight=weight,
            low=self.low[first], high=self.high[first], shift=mean(self.scale * self.shift) / scale,
            log_width=np.log(mean(self.scale * np.exp(self.log_width)) / scale), of_node=place[self.of_node],
        )  # fmt: skip


def slopes_of(tree: Tree, table: Table) -> Slopes:
    """A slope for each threshold that can be softened."""
    keys = {index: np.ascontiguousarray(table.column(index)) for index in tree.used_columns}
    ranges = {index: _range(table.schema.columns[index], own) for index, own in keys.items()}
    found: list[tuple[float, ...]] = []
    weights, of_node = table.row_weights, np.full(tree.n_nodes, -1)
    reaching = {0: np.arange(table.n_rows)}
    for node in np.flatnonzero(tree.n_children).tolist():
        index, threshold, rows = int(tree.column[node]), float(tree.threshold[node]), reaching.pop(node)
        own = keys[index][rows]
        goes_left = branch_conditions(tree, node)[0].holds(own)
        reaching.update(zip(tree.children(node), (rows[goes_left], rows[~goes_left]), strict=True))
        low, high = ranges[index]
        finite = np.isfinite(own)
        own, rows, goes_left = own[finite], rows[finite], goes_left[finite]
        if low <= threshold < high and goes_left.any() and not goes_left.all():
            below, above = float(own[goes_left].max()), float(own[~goes_left].min())
            origin = (below + above) / 2
            # A slope needs room for many floats between its ends.
            room, scale = max(1e-100, 1e-12 * abs(origin)), _spread(own - origin, weights[rows])
            if scale > 100 * room:
                of_node[node], gap = len(found), max(above - below, room)
                found.append((index, origin, scale, gap, weights[rows].sum(), low, high, 0.0, 0.0))
    column, *numbers = np.array(found).reshape(-1, len(fields(Slopes)) - 1).T
    return Slopes(column.astype(np.intp), *numbers, of_node=of_node)  # type: ignore[misc]


def _range(column: Column, keys: np.ndarray) -> tuple[float, float]:
    """Empty where nothing lies between the ends, or where arithmetic on the keys would be unsound."""
    finite = keys[np.isfinite(keys)]
    if not (column.is_unordered or column.wide) and len(finite):
        low, high = float(finite.min()), float(finite.max())
        if max(-low, high) < 1e100 and ((low < finite) & (finite < high)).any():
            return low, high
    return math.inf, -math.inf


def _spread(offsets: np.ndarray, weights: np.ndarray) -> float:
    """The standard deviation, unless far keys make it dwarf the usual distance to the threshold."""
    shares = weights / weights.sum()
    deviation = math.sqrt((shares * (offsets - (shares * offsets).sum()) ** 2).sum())
    usual = np.quantile(np.abs(offsets), 0.5, weights=weights, method="inverted_cdf")
    return min(deviation, _MOST_USUAL_DISTANCES * float(usual))


def shared(slopes: Slopes, tree: Tree) -> Slopes:
    """The slopes in order, with near neighbours joined so that a column has few terms.

    Two on one path stay apart: sharing would give the rule "x is low and x is high".
    """
    foot, top = slopes.ends()
    nodes = np.flatnonzero(slopes.of_node >= 0).tolist()
    above = {int(slopes.of_node[node]): set(slopes.of_node[tree.path_to(node)].tolist()) for node in nodes}
    groups: list[list[int]] = []
    for index in np.unique(slopes.column[list(above)]):
        members = sorted(
            (one for one in above if slopes.column[one] == index), key=lambda at: foot[at] + top[at]
        )
        own = [[one] for one in members]
        ends = np.array([foot[members], top[members], slopes.weight[members]]).T
        barred = np.zeros(len(own) - 1, bool)
        while len(own) > 1:
            widths = ends[:, 1] - ends[:, 0]
            gaps = np.abs(np.diff(ends[:, :2], axis=0)).sum(axis=1) / ((widths[:-1] + widths[1:]) / 2)
            at = int(np.where(barred, np.inf, gaps).argmin())
            if barred[at] or gaps[at] > (_ALIKE if len(own) <= _MOST_ON_A_COLUMN else _ALIKE_IF_CROWDED):
                break
            if any(one in above[other] or other in above[one] for one in own[at] for other in own[at + 1]):
                barred[at] = True
                continue
            pair = ends[at : at + 2]
            ends[at] = *np.average(pair[:, :2], axis=0, weights=pair[:, 2]), pair[:, 2].sum()
            own[at] += own.pop(at + 1)
            ends, barred = np.delete(ends, at + 1, axis=0), np.delete(barred, at)
        groups += own
    return slopes.grouped(groups)


def short_ends(slopes: Slopes, columns: tuple[Column, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The feet and the tops, both ascending within a column, to about a thirtieth of each slope's width."""
    foot, top = (end[slopes.ranks(end)] for end in slopes.ends())
    for at, index in enumerate(slopes.column.tolist()):
        step = (top[at] - foot[at]) / 10
        foot[at], top[at] = (_short(columns[index], float(end[at]), step) for end in (foot, top))
    return foot[slopes.ranks(foot)], top[slopes.ranks(top)]


def _short(column: Column, key: float, step: float) -> float:
    if column.kind == "date":
        for unit in (MICROSECONDS_A_DAY, 3_600_000_000, 60_000_000, 1_000_000):
            if unit <= 5 * step:
                return float(round(key / unit) * unit)
    return round(key, -math.floor(math.log10(step))) + 0.0
