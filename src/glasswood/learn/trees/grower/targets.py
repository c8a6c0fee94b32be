"""Sums up a node's targets, and puts them in the forms that the searches read."""

import math

import numpy as np

from glasswood.jit import subroutine
from glasswood.learn.trees.grower.choose import J48_TOLERANCE
from glasswood.learn.trees.grower.impurity import purity
from glasswood.learn.trees.grower.recipe import ENTROPY, GINI, SQUARED_ERROR, Recipe
from glasswood.learn.trees.grower.state import ROUNDING, Layout, Node, Sums, Targets
from glasswood.models.tree import MEAN, VARIANCE, WEIGHT


@subroutine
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
        for position in range(len(rows)):
            targets.slot[position] = layout.labels[rows[position]]
            stats[targets.slot[position]] += weights[position]
            unweighted &= weights[position] == 1
        width, largest = 0, 0.0
        for label in range(len(stats)):
            if stats[label] > 0:
                targets.slot_of_class[label] = width
                sums.total[width] = sums.counts[width] = stats[label]
                weight += stats[label]
                largest = max(largest, stats[label])
                width += 1
        impurity = weight * (recipe.criterion != ENTROPY) - purity(
            recipe.criterion, width, sums.total, weight, layout.xlogx
        )
        if width == 1 or (recipe.quinlan and weight - largest < J48_TOLERANCE):
            impurity = 0.0
        elif width < len(stats):
            for position in range(len(rows)):
                targets.slot[position] = targets.slot_of_class[targets.slot[position]]
        if width == 2 and recipe.criterion == GINI and len(layout.sorted_columns):
            share = sums.total[1] / weight
            for position in range(len(rows)):
                targets.pull[position] = math.sqrt(2) * weights[position] * (targets.slot[position] - share)
        tolerance = weight * (J48_TOLERANCE if recipe.quinlan else ROUNDING)
    slack = J48_TOLERANCE if recipe.quinlan else ROUNDING * recipe.min_leaf
    min_side = max(recipe.min_leaf - slack, 1e-12 * weight)
    return Node(recipe.criterion, width, weight, impurity, unweighted, min_side, tolerance)
