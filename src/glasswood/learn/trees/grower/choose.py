"""The choice among columns, from their summed statistics alone."""

import math

import numpy as np

from glasswood.jit import inlined, subroutine
from glasswood.learn.trees.grower.recipe import ENTROPY, SQUARED_ERROR, Recipe
from glasswood.learn.trees.grower.state import Node

J48_TOLERANCE = 1e-6
_J48_AVERAGE_SLACK = 1e-3


@inlined
def with_min_side(node: Node, min_side: float) -> Node:
    criterion, width, weight, impurity, unweighted, own, tolerance = node
    return Node(criterion, width, weight, impurity, unweighted, max(own, min_side), tolerance)


@inlined
def for_thresholds(recipe: Recipe, node: Node, known_weight: float, n_classes: int) -> Node:
    """The node with C4.5's larger least side for thresholds."""
    if not recipe.quinlan:
        return node
    return with_min_side(node, min(0.1 * known_weight / n_classes, 25.0) - J48_TOLERANCE)


@subroutine
def merit_of(recipe: Recipe, node: Node, gain: float, n_tests: float, unordered: bool) -> float:
    """A test's gain, less the charge for having picked it among `n_tests` cuts or categories."""
    if recipe.quinlan and not unordered:
        return gain - math.log2(n_tests)
    if not recipe.chance:
        return gain
    # On pure noise one test gains about `unit`. The best grouping of m categories gains about 2/π of it
    # for each, give or take a root, and the best of m thresholds grows with the logarithm.
    freedom = 1 if node.criterion == SQUARED_ERROR else node.width - 1
    unit = 0.5 / math.log(2) if node.criterion == ENTROPY else node.impurity / node.weight / freedom
    spare = max(0.0, n_tests - 2)
    luck = 2 / math.pi * spare + math.sqrt(spare) / 2 if unordered else 0.6 * math.log(max(1.0, n_tests))
    return gain - recipe.chance * unit * luck * math.sqrt(freedom)


@inlined
def choose(candidates: np.ndarray, columns: np.ndarray, recipe: Recipe, node: Node, option: int) -> int:
    """The place of the winner or the `option`th runner-up, or -1. The first column wins ties."""
    if recipe.quinlan:
        _turn_merits_into_ratios(candidates, columns, node)
    tolerance = J48_TOLERANCE if recipe.quinlan else node.tolerance
    winner = -1
    for _ in range(option + 1):
        if winner >= 0:
            candidates[winner].merit = -np.inf
        best, winner = -np.inf, -1
        for place in range(len(candidates)):
            best = max(best, candidates[place].merit)
        for place in range(len(candidates) if best > -np.inf else 0):
            candidate = candidates[place]
            if candidate.merit >= best - tolerance and (
                winner < 0 or candidate.column < candidates[winner].column
            ):
                winner = place
    return winner


@inlined
def _turn_merits_into_ratios(candidates: np.ndarray, columns: np.ndarray, node: Node) -> None:
    """C4.5 takes the best gain ratio among the tests of at least average gain."""
    total, count = 0.0, 0
    for place in range(len(candidates)):
        candidate = candidates[place]
        candidate.gain = candidate.merit
        if candidate.merit <= node.tolerance and not columns[candidate.column].unordered:
            candidate.merit = -np.inf
        elif not columns[candidate.column].crowded:
            total += candidate.merit
            count += 1
    for place in range(len(candidates)):
        candidate = candidates[place]
        ratio = candidate.merit / node.weight / candidate.split_info
        qualifies = count > 0 and candidate.merit >= total / count - _J48_AVERAGE_SLACK * node.weight
        candidate.merit = ratio if qualifies and ratio > J48_TOLERANCE else -np.inf
