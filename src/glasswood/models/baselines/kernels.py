"""The arithmetic of a kernel machine."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from glasswood.models.baselines.encoding import Matrix, dense

KernelName = Literal["linear", "poly", "rbf"]

_CELLS_WORTH_FILLING = 20_000_000
_WIDEST_FILLED = 1_000


@dataclass(frozen=True)
class Kernel:
    name: KernelName
    gamma: float
    degree: int

    def __str__(self) -> str:
        return {
            "linear": "a linear kernel",
            "poly": f"a polynomial kernel of degree {self.degree} (gamma {self.gamma:.3g})",
            "rbf": f"an RBF kernel (gamma {self.gamma:.3g})",
        }[self.name]


def _squared_lengths(matrix: Matrix) -> np.ndarray:
    return (matrix * matrix).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Machine:
    """In LIBSVM's layout, with a duel between each two classes. A number is predicted as one such duel."""

    kernel: Kernel
    vectors: Matrix
    """The support vectors, class by class."""
    sizes: np.ndarray
    """How many each class has."""
    duals: np.ndarray
    """For each support vector, a column of its weights against each other class in turn."""
    intercepts: np.ndarray
    """For the duels (0, 1), (0, 2), ... (1, 2), ... A positive margin is a win for the first of the two."""

    @cached_property
    def _vectors(self) -> Matrix:
        n_vectors, width = self.vectors.shape
        fills = width <= _WIDEST_FILLED and n_vectors * width <= _CELLS_WORTH_FILLING
        return dense(self.vectors) if fills else self.vectors

    def similarities(self, matrix: Matrix) -> np.ndarray:
        """Rows by support vectors."""
        vectors, gamma = self._vectors, self.kernel.gamma
        if sparse.issparse(matrix) and matrix.shape[1] <= _WIDEST_FILLED:
            matrix = dense(matrix)
        products = dense(matrix @ vectors.T)
        if self.kernel.name == "linear":
            return products
        if self.kernel.name == "poly":
            base = products * gamma + 1
            products = base.copy()
            # NumPy's power is many times slower.
            for _ in range(self.kernel.degree - 1):
                products *= base
            return products
        products *= 2 * gamma
        products -= gamma * _squared_lengths(matrix)[:, None]
        products -= gamma * _squared_lengths(vectors)
        return np.exp(np.minimum(products, 0, out=products), out=products)

    def numbers(self, matrix: Matrix) -> np.ndarray:
        return self.similarities(matrix) @ self.duals.T + self.intercepts

    def margins(self, matrix: Matrix) -> np.ndarray:
        """For each class, the margin of its worst duel. It is positive only for a class that wins all."""
        n_classes, similarities = len(self.sizes), self.similarities(matrix)
        duels, stops = np.zeros((matrix.shape[0], n_classes, n_classes)), np.cumsum(self.sizes)
        for own, (start, stop) in enumerate(zip(stops - self.sizes, stops, strict=True)):
            others = np.arange(n_classes) != own
            duels[:, own, others] = similarities[:, start:stop] @ self.duals[:, start:stop].T
        first, second = np.triu_indices(n_classes, 1)
        margins = duels[:, first, second] + duels[:, second, first] + self.intercepts
        duels[:, first, second], duels[:, second, first] = margins, -margins
        duels[:, np.arange(n_classes), np.arange(n_classes)] = np.inf if n_classes > 1 else 0.0
        return duels.min(axis=2)
