"""Least squares through the products of the terms with each other, which also show what is collinear.

The terms are centred and scaled, so these products lose few digits, and refining on the true residuals wins
those back. Position 0 is the constant, and term k has position k + 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from glasswood.models.baselines.encoding import Matrix, dense

_DEPENDENT = 1e-11
"""The share of a term's square that must be left once the earlier terms have explained what they can."""
_PARTNER = 1e-4
_REFINEMENTS = 4
_SETTLED = 1e-10


def gram_of(matrix: Matrix, weights: np.ndarray | None) -> np.ndarray:
    roots = np.ones(matrix.shape[0]) if weights is None else np.sqrt(weights)
    weighted = matrix if weights is None else matrix * roots[:, None]
    gram = np.empty((matrix.shape[1] + 1,) * 2)
    gram[0, 0] = roots @ roots
    gram[0, 1:] = gram[1:, 0] = weighted.T @ roots
    gram[1:, 1:] = dense(weighted.T @ weighted)
    return gram


@dataclass(frozen=True)
class Factored:
    kept: np.ndarray
    """The positions that no earlier ones add up to."""
    lower: np.ndarray
    """The Cholesky factor of their products."""
    dependent: dict[int, list[int]]
    """For each other position, the earlier ones that add up to it."""

    def inverse_root(self) -> np.ndarray:
        """The lower triangle M for which MᵀM is the inverse of the kept products."""
        return linalg.solve_triangular(self.lower, np.eye(len(self.kept)), lower=True)


def factored(gram: np.ndarray) -> Factored:
    """Cholesky's method in the order given, so that of two identical terms the first stays."""
    lower, kept, dropped = np.zeros(gram.shape), list[int](), list[int]()
    for position in range(len(gram)):
        rank = len(kept)
        left = gram[position:, position] - lower[position:, :rank] @ lower[position, :rank]
        if left[0] > _DEPENDENT * gram[position, position]:
            lower[position:, rank] = left / np.sqrt(left[0])
            kept.append(position)
        else:
            dropped.append(position)
    square, sizes = lower[kept, : len(kept)], np.sqrt(np.diag(gram))
    recipes = linalg.solve_triangular(square, lower[dropped, : len(kept)].T, lower=True, trans="T").T
    positions = np.array(kept)
    dependent = {
        position: positions[np.abs(recipe) * sizes[kept] > _PARTNER * sizes[position]].tolist()
        for position, recipe in zip(dropped, recipes, strict=True)
    }
    return Factored(positions, square, dependent)


def least_squares(matrix: Matrix, y: np.ndarray, weights: np.ndarray, factors: Factored) -> np.ndarray:
    """A weight for each position, which is 0 for a dependent one."""
    solution = np.zeros(matrix.shape[1] + 1)
    for _ in range(1 + _REFINEMENTS):
        residuals = (y - solution[0] - matrix @ solution[1:]) * weights
        pull = np.concatenate([[residuals.sum()], matrix.T @ residuals])
        change = linalg.cho_solve((factors.lower, True), pull[factors.kept])
        solution[factors.kept] += change
        if np.abs(change).max() <= _SETTLED * np.abs(solution).max():
            break
    return solution


def inflations(gram: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The variance inflation factors among these independent positions, the first being the constant."""
    own = gram[np.ix_(positions, positions)]
    about_the_mean = np.diag(own) - own[0] ** 2 / own[0, 0]
    return about_the_mean * np.diag(linalg.inv(own))
