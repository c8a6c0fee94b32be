"""How an equation fits its training rows. Counts on a coarse grid stand for the rows, which are not kept."""

import math
from collections.abc import Iterator

import numpy as np

from glasswood.models.results import Record
from glasswood.models.wording import rough_number

ACROSS, DOWN = 48, 27
_CELLS_A_LINE = 3
_MARKS = ".:+#"


class Residuals(Record, frozen=True):
    r2: float
    low: float
    high: float
    """The range of the fitted values."""
    reach: float
    """The largest residual, on either side of 0."""
    cells: list[tuple[int, int, int]]
    """Each has its place across and down the grid, and its number of rows."""

    def centres(self) -> Iterator[tuple[float, float, int]]:
        for across, down, count in self.cells:
            share = across / (ACROSS - 1)
            yield self.low * (1 - share) + self.high * share, self.reach * (1 - 2 * down / (DOWN - 1)), count

    def __str__(self) -> str:
        counts = np.zeros((DOWN // _CELLS_A_LINE, ACROSS))
        for across, down, count in self.cells:
            counts[down // _CELLS_A_LINE, across] += count
        middle, most = len(counts) // 2, counts.max()
        labels = {
            0: f"+{rough_number(self.reach, 3)}",
            middle: "0",
            len(counts) - 1: rough_number(-self.reach, 3),
        }
        margin = max(map(len, labels.values()))

        def mark(count: float, line: int) -> str:
            if not count:
                return "─" if line == middle else " "
            return _MARKS[math.ceil(len(_MARKS) * math.sqrt(count / most)) - 1]

        lines = [
            f"  {labels.get(line, ''):>{margin}} │{''.join(mark(count, line) for count in row)}".rstrip()
            for line, row in enumerate(counts.tolist())
        ]
        low, high = rough_number(self.low), rough_number(self.high)
        return "\n".join(
            ["Residuals against fitted values", *lines, f"{'':{margin + 4}}{low}{high:>{ACROSS - len(low)}}"]
        )


def residuals_of(
    y: np.ndarray, fitted: np.ndarray, weights: np.ndarray, centre: float, scale: float
) -> Residuals:
    """`y` and `fitted` are in units of `scale`, from `centre`."""
    errors = y - fitted
    spread = weights @ (y - np.average(y, weights=weights)) ** 2
    low, high, reach = float(fitted.min()), float(fitted.max()), float(np.abs(errors).max())
    # What an exact fit leaves is rounding, which would look like a pattern.
    reach = reach if reach > 1e-10 else 0.0
    across = np.rint((fitted - low) / (high - low or 1) * (ACROSS - 1)).astype(np.intp)
    down = np.rint((1 - errors / (reach or np.inf)) / 2 * (DOWN - 1)).astype(np.intp)
    counts = np.bincount(across * DOWN + down)
    cells = [(*divmod(cell, DOWN), int(counts[cell])) for cell in np.flatnonzero(counts).tolist()]
    ends = np.nan_to_num([centre + low * scale, centre + high * scale, reach * scale]).tolist()
    return Residuals(float(1 - weights @ errors**2 / spread) if spread else 1.0, *ends, cells)  # type: ignore[call-arg]
