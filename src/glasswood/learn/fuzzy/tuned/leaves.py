"""How free numbers become the leaves' answers, and the pull that holds them near the crisp tree's."""

import math

import numpy as np

from glasswood.data.table import Table
from glasswood.models.tree import VARIANCE, Tree
from glasswood.models.wording import rough_number

_LEAST_DEGREE = 0.02
"""Added to every class before the degrees are scaled to sum to 1, so that no class is ever ruled out."""
_PULL_ON_CLASSES = 1.0
_PULL_ON_NUMBERS = 3.0
_MOST_CLASSES_IN_HUNDREDTHS = 50


class ClassLeaves:
    """A leaf's degrees are the softmax of its free numbers."""

    least, most = -np.inf, np.inf

    def __init__(self, tree: Tree, table: Table) -> None:
        self.y = table.targets
        self._floor = min(_LEAST_DEGREE, 1 / tree.value.shape[1])

    def start(self, value: np.ndarray) -> np.ndarray:
        """Flatter than the crisp shares, which sharpening would make far too sure."""
        roots = np.sqrt(value)
        return np.log(roots / roots.sum(axis=1, keepdims=True) + 0.02 / value.shape[1])

    def step(self, weight: np.ndarray) -> np.ndarray:
        """About the standard error of a free number, at a leaf of this weight."""
        return 2 / np.sqrt(0.1 * weight + 2)

    def values(self, free: np.ndarray) -> np.ndarray:
        return (_softmax(free) + self._floor) / (1 + free.shape[1] * self._floor)

    def pulled(self, free: np.ndarray, start: np.ndarray, gradient: np.ndarray) -> tuple[float, np.ndarray]:
        """The cost of having left the start, and the gradient by `free` of that and of the loss."""
        shares, anchor = _softmax(free), _softmax(start)
        gradient = shares * (gradient - (gradient * shares).sum(axis=1, keepdims=True))
        gradient /= 1 + free.shape[1] * self._floor
        cost = (anchor * np.log(anchor / (shares + 1e-300))).sum()
        return _PULL_ON_CLASSES * float(cost), gradient + _PULL_ON_CLASSES * (shares - anchor)

    def answers(self, values: np.ndarray) -> np.ndarray:
        """Whole hundredths, as the rules print them. The largest remainders make the sum 1."""
        if values.shape[1] > _MOST_CLASSES_IN_HUNDREDTHS:
            return values
        whole, rest = np.divmod(100 * values, 1)
        place = np.argsort(np.argsort(-rest, axis=1, kind="stable"), axis=1)
        return (whole + (place < 100 - whole.sum(axis=1, keepdims=True))) / 100


class NumberLeaves:
    """Numbers count in units of the crisp tree's error, which makes squared error a log likelihood.

    A leaf stays within the targets' range, and so does every prediction.
    """

    def __init__(self, tree: Tree, table: Table) -> None:
        is_leaf = tree.n_children == 0
        error = np.average(tree.stats[is_leaf, VARIANCE], weights=tree.weight[is_leaf])
        self._centre = float(tree.value[0, 0])
        self._unit = math.sqrt(2 * max(error, 1e-4 * tree.stats[0, VARIANCE])) or 1.0
        self._range = float(table.targets.min()), float(table.targets.max())
        self.y = self.start(table.targets)
        self.least, self.most = float(self.y.min()), float(self.y.max())

    def start(self, value: np.ndarray) -> np.ndarray:
        return (value - self._centre) / self._unit

    def step(self, weight: np.ndarray) -> np.ndarray:
        return 1 / np.sqrt(0.5 * weight + 2)

    def values(self, free: np.ndarray) -> np.ndarray:
        return free

    def pulled(self, free: np.ndarray, start: np.ndarray, gradient: np.ndarray) -> tuple[float, np.ndarray]:
        moved = free - start
        return _PULL_ON_NUMBERS * float((moved**2).sum()), gradient + 2 * _PULL_ON_NUMBERS * moved

    def answers(self, values: np.ndarray) -> np.ndarray:
        """The numbers as the rules print them, unless that is too coarse for the tree's error."""
        exact = np.clip(self._centre + self._unit * values, *self._range)
        printed = np.array([[float(rough_number(number).replace(",", ""))] for number in exact[:, 0]])
        return np.clip(np.where(np.abs(printed - exact) <= self._unit / 20, printed, exact), *self._range)


Leaves = ClassLeaves | NumberLeaves


def _softmax(free: np.ndarray) -> np.ndarray:
    powers = np.exp(free - free.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
