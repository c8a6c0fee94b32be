"""Hypotheses as boxes: for each column, the first and last position that they include."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.models.concepts.axes import NOWHERE, Axis, Hypothesis, Line, Ranks, Taxonomy

Box = np.ndarray
"""Two rows, first and last, by columns. Several boxes have a further axis in front."""

Hierarchies = Mapping[int, Sequence[int]]
"""For some columns, the group of each category, or -1. Groups are categories too."""

MOST_COLUMNS = 1_000

_CELLS_A_BLOCK = 1 << 21


class Space:
    """Numbers and dates are told apart at the bounds in `hypotheses`, and at all the values in `table`."""

    def __init__(
        self,
        schema: Schema,
        hierarchies: Hierarchies,
        hypotheses: Iterable[Hypothesis],
        table: Table | None = None,
    ) -> None:
        points: list[list[float]] = [[] for _ in schema.columns]
        for one in (one for hypothesis in hypotheses for one in hypothesis):
            points[one.column] += [bound.key for bound in (one.low, one.high) if bound]
        self.axes: list[Axis] = []
        for index, column in enumerate(schema.columns):
            if column.is_unordered:
                self.axes.append(Taxonomy(hierarchies.get(index) or [-1] * len(column.categories)))
            elif column.kind == "ordered":
                self.axes.append(Ranks(column))
            else:
                self.axes.append(Line(column, np.append(points[index], table.column(index) if table else [])))
        self.anything: Box = np.array([axis.anything for axis in self.axes], np.int32).T.copy()

    def positions(self, table: Table, columns: Iterable[int] | None = None) -> np.ndarray:
        """Rows by columns."""
        found = np.full((table.n_rows, len(self.axes)), NOWHERE, np.int32)
        for index in range(len(self.axes)) if columns is None else columns:
            found[:, index] = self.axes[index].positions(table.column(index))
        return found

    def around(self, rows: np.ndarray) -> Box:
        """The most specific hypothesis that covers these rows, or the two rows of a box among them."""
        ends = zip(self.axes, rows.min(axis=0).tolist(), rows.max(axis=0).tolist(), strict=True)
        return np.array([axis.around(first, last) for axis, first, last in ends], np.int32).T

    def box(self, hypothesis: Hypothesis) -> Box:
        box = self.anything.copy()
        for one in hypothesis:
            box[:, one.column] = self.axes[one.column].span(one)
        return box

    def boxes(self, hypotheses: Sequence[Hypothesis]) -> Box:
        return np.array(list(map(self.box, hypotheses)), np.int32).reshape(-1, *self.anything.shape)

    def hypothesis(self, box: Box) -> Hypothesis:
        tested = np.flatnonzero(box[0] != NOWHERE).tolist()
        return tuple(self.axes[at].requirement(at, (int(box[0, at]), int(box[1, at]))) for at in tested)


def meets(box: Box, rows: np.ndarray) -> np.ndarray:
    """For each row and column. One box takes many rows, and many boxes take one."""
    return (box[..., 0, :] <= rows) & (rows <= box[..., 1, :])


def covers(box: Box | None, rows: np.ndarray) -> np.ndarray:
    """None is the hypothesis that covers nothing."""
    return np.zeros(len(rows), bool) if box is None else np.asarray(meets(box, rows).all(axis=-1))


def count_around(outer: Box, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """For each of some boxes, or of some rows given twice, how many of the outer boxes include it."""
    tested = np.flatnonzero((outer[:, 0] != NOWHERE).any(axis=0))
    counts, step = np.empty(len(firsts), np.intp), _CELLS_A_BLOCK // max(1, len(outer))
    for start in range(0, len(firsts), step):
        rows = slice(start, start + step)
        inside = np.ones((len(counts[rows]), len(outer)), bool)
        for at in tested:
            inside &= (outer[:, 0, at] <= firsts[rows, at, None]) & (lasts[rows, at, None] <= outer[:, 1, at])
        counts[rows] = inside.sum(axis=1)
    return counts
