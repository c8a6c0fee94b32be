"""Scores from summed statistics alone.

Each criterion has a *purity* such that a split's gain is its parts' purity less the whole's.
"""

import math

import numpy as np

from glasswood.jit import inlined, subroutine
from glasswood.learn.trees.grower.recipe import ENTROPY, SQUARED_ERROR
from glasswood.learn.trees.grower.state import Node

LARGEST_TABLED = 1 << 18


def xlogx_table(largest: int) -> np.ndarray:
    counts = np.arange(largest + 1, dtype=np.float64)
    counts[1:] *= np.log2(counts[1:])
    return counts


@inlined
def xlogx(table: np.ndarray, weight: float) -> float:
    whole = np.int64(weight)
    if whole == weight and np.uint64(whole) < np.uint64(len(table)):
        return table[np.uint64(whole)]
    return weight * math.log2(weight) if weight > 0 else 0.0


@inlined
def purity(criterion: int, width: int, sums: np.ndarray, weight: float, table: np.ndarray) -> float:
    total = 0.0
    for slot in range(1 if criterion == SQUARED_ERROR else width):
        total += xlogx(table, sums[slot]) if criterion == ENTROPY else sums[slot] * sums[slot]
    return total - xlogx(table, weight) if criterion == ENTROPY else total / weight


@inlined
def purity_of_halves(
    node: Node, left: np.ndarray, left_weight: float, total: np.ndarray, weight: float, table: np.ndarray
) -> float:
    """The purity of `left` plus that of the rest of `total`."""
    first = second = 0.0
    if node.criterion == ENTROPY:
        for slot in range(node.width):
            first += xlogx(table, left[slot]) + xlogx(table, total[slot] - left[slot])
        return first - xlogx(table, left_weight) - xlogx(table, weight - left_weight)
    for slot in range(1 if node.criterion == SQUARED_ERROR else node.width):
        first += left[slot] * left[slot]
        second += (total[slot] - left[slot]) * (total[slot] - left[slot])
    right_weight = weight - left_weight
    return (first * right_weight + second * left_weight) / (left_weight * right_weight)


@inlined
def excess(node: Node, left: np.ndarray, left_weight: float, total: np.ndarray, weight: float) -> float:
    """How far `left` is above its share of the target, which for classes is the last one."""
    slot = 0 if node.criterion == SQUARED_ERROR else node.width - 1
    return left[slot] - total[slot] * left_weight / weight


@subroutine
def split_information(first: float, second: float, weight: float, table: np.ndarray) -> float:
    """The entropy of two branches' weights, with any rest of `weight` as a third."""
    parts = xlogx(table, first) + xlogx(table, second) + xlogx(table, weight - first - second)
    return (xlogx(table, weight) - parts) / weight
