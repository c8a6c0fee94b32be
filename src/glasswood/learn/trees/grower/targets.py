"""Sums up a node's targets, and puts them in the forms that the searches read."""

import math

import numpy as np

from glasswood.jit import inlined
from glasswood.learn.trees.grower.choose import J48_TOLERANCE
from glasswood.learn.trees.grower.impurity import purity
from glasswood.learn.trees.grower.recipe import ENTROPY, SQUARED_ERROR, Recipe
from glasswood.learn.trees.grower.state import ROUNDING, Layout, Node, Sums, Targets
from glasswood.models.tree import MEAN, VARIANCE, WEIGHT


@inlined
def describe(
    rows: np.ndarray,
    weights: np.ndarray,
    layout: Layout,
    recipe: Recipe,
    stats: np.ndarray,
    targets: Targets,
    sums: Sums,
) -> Node:
    """Fill the node's zeroed `stats`, and `sums.total`. A node with nothing to separate has no impurity."""
    weight, unweighted = 0.0, True
    if recipe.criterion == SQUARED_ERROR:
        # Distances from the first target keep a large offset from drowning the variance.
        origin, shift = layout.numbers[rows[0]], 0.0
        for position in range(len(rows)):
            targets.pull[position] = layout.numbers[rows[position]] - origin
            shift += weights[position] * targets.pull[position]
            weight += weights[position]
            unweighted &= weights[position] == 1
        shift /= weight
        impurity = 0.0
        for position in range(len(rows)):
            distance = targets.pull[position] - shift
            targets.pull[position] = weights[position] * distance
            impurity += weights[position] * distance * distance
        stats[WEIGHT], stats[MEAN], stats[VARIANCE] = weight, origin + shift, impurity / weight
        sums.total[0], sums.total[1], width, tolerance = 0.0, weight, 2, ROUNDING * impurity
    else:
        unweighted = _sum_classes(rows, weights, layout.labels, targets.slot, stats)
        width, largest = 0, 0.0
        for label in range(len(stats)):
            targets.slot_of_class[label], sums.total[np.uint64(width)] = width, stats[label]
            width += stats[label] > 0
        for slot in range(width):
            sums.counts[slot], weight = sums.total[slot], weight + sums.total[slot]
            largest = max(largest, sums.total[slot])
        impurity = weight * (recipe.criterion != ENTROPY) - purity(
            recipe.criterion, width, sums.total, weight, layout.xlogx
        )
        if width == 1 or (recipe.quinlan and weight - largest < J48_TOLERANCE):
            impurity = 0.0
        elif width < len(stats):
            for position in range(len(rows)):
                targets.slot[position] = targets.slot_of_class[targets.slot[position]]
        tolerance = weight * (J48_TOLERANCE if recipe.quinlan else ROUNDING)
    slack = J48_TOLERANCE if recipe.quinlan else ROUNDING * recipe.min_leaf
    min_side = max(recipe.min_leaf - slack, 1e-12 * weight)
    return Node(recipe.criterion, width, weight, impurity, unweighted, min_side, tolerance)


@inlined
def _sum_classes(
    rows: np.ndarray, weights: np.ndarray, labels: np.ndarray, slots: np.ndarray, stats: np.ndarray
) -> bool:
    """Returns whether every weight is 1. The sums of two classes stay in registers."""
    unweighted, first, second = True, 0.0, 0.0
    for position in range(len(rows)):
        label, weight = labels[rows[position]], weights[position]
        slots[position] = label
        unweighted &= weight == 1
        if len(stats) == 2:
            first, second = first + (weight - weight * label), second + weight * label
        else:
            stats[label] += weight
    if len(stats) == 2:
        stats[0], stats[1] = first, second
    return unweighted


@inlined
def fill_pulls(weights: np.ndarray, weight: float, targets: Targets, sums: Sums) -> None:
    """With two classes, Gini is the squared error of these."""
    share = sums.total[1] / weight
    for position in range(len(weights)):
        targets.pull[position] = math.sqrt(2) * weights[position] * (targets.slot[position] - share)
