"""The fewest examples that no conjunction fits together."""

from bisect import bisect_left

import numpy as np

from glasswood.errors import DataError
from glasswood.models.concepts.space import Space, covers


class ConceptConflict(DataError):
    """Whatever covers the `positives` also covers the `negative`. All are positions in the data, from 0."""

    def __init__(self, message: str, positives: tuple[int, ...] = (), negative: int = -1) -> None:
        super().__init__(message)
        self.positives, self.negative = positives, negative


def covered_negatives(space: Space, rows: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Those that S covers. The examples fit some hypothesis just if there are none."""
    specific = space.around(rows[inside]) if inside.any() else None
    return np.flatnonzero(covers(specific, rows) & ~inside)


def first_conflict(space: Space, rows: np.ndarray, inside: np.ndarray) -> tuple[list[int], int]:
    """Positives, none of which can be spared, and a negative: from the first rows that collapse."""
    end = bisect_left(
        range(len(rows) + 1), True, key=lambda n: len(covered_negatives(space, rows[:n], inside[:n])) > 0
    )
    negative = int(covered_negatives(space, rows[:end], inside[:end])[0])
    positives = np.flatnonzero(inside[:end])
    if len(twins := positives[(rows[positives] == rows[negative]).all(axis=1)]):
        return [int(twins[0])], negative
    # The rows at the ends of each column span all that the others do.
    needed = np.union1d(positives[rows[positives].argmin(axis=0)], positives[rows[positives].argmax(axis=0)])
    for spare in needed[::-1]:
        rest = needed[needed != spare]
        if len(rest) and covers(space.around(rows[rest]), rows[negative]):
            needed = rest
    return needed.tolist(), negative
