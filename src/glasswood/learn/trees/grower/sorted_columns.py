"""The best test on a sorted column, blanks included."""

import numpy as np

from glasswood.jit import inlined
from glasswood.learn.trees.grower.choose import for_thresholds, merit_of
from glasswood.learn.trees.grower.impurity import split_information
from glasswood.learn.trees.grower.recipe import ENTROPY, Recipe
from glasswood.learn.trees.grower.scan import has_pulls, scan_entropy, scan_gini, scan_pulls
from glasswood.learn.trees.grower.state import BLANK_RANK, POSITION, RANK_SHIFT, Layout, Node, Sums, Targets


@inlined
def count_known(entries: np.ndarray) -> int:
    n_known = len(entries)
    while n_known and entries[np.uint64(n_known - 1)] >> RANK_SHIFT == BLANK_RANK:
        n_known -= 1
    return n_known


@inlined
def search_sorted(
    candidate: np.record,
    entries: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    layout: Layout,
    recipe: Recipe,
    node: Node,
    targets: Targets,
    sums: Sums,
    bar: float,
) -> bool:
    """Fill in the candidate for `candidate.column`, if any test there gains more than `bar`."""
    # A column that is constant in a node is not divided further, so its positions mean nothing.
    if entries[0] ^ entries[len(entries) - 1] <= POSITION:
        return False
    column = layout.columns[candidate.column]
    by_pull = has_pulls(node)
    n_known = count_known(entries)
    known, left, width = sums.known, sums.left, node.width
    blank_pull = blank_weight = 0.0
    if not by_pull:
        for slot in range(width):
            known[slot] = sums.total[slot]
    for item in range(n_known, len(entries)):
        position = entries[item] & POSITION
        blank_weight += weights[position]
        if by_pull:
            blank_pull += targets.pull[position]
        else:
            known[targets.slot[position]] -= weights[position]
    node = for_thresholds(recipe, node, node.weight - blank_weight, len(targets.slot_of_class))
    learns_side = n_known < len(entries) and not recipe.quinlan
    found, left_weight, n_cuts = False, 0.0, 0
    for blanks_first in range(1 + learns_side):
        # With the blanks on the right, the cut after the last known key is the test "is blank".
        scanned = entries[: n_known + (learns_side and not blanks_first)]
        if by_pull:
            start = (blanks_first * blank_pull, blanks_first * blank_weight, column.direction, bar)
            if node.unweighted:
                gain, cut, weight = scan_pulls(scanned, targets.pull, weights, True, node, *start)
            else:
                gain, cut, weight = scan_pulls(scanned, targets.pull, weights, False, node, *start)
        else:
            for slot in range(width):
                left[slot] = blanks_first * (sums.total[slot] - known[slot])
            if node.criterion == ENTROPY:
                total, keys = known if recipe.quinlan else sums.total, layout.bin_key[column.first_key :]
                gain, cut, weight, n_cuts = scan_entropy(
                    scanned, targets.slot, weights, node, left, total, sums.terms, layout.xlogx, keys,
                    column.tolerance, bar,
                )  # fmt: skip
            elif node.unweighted:
                for slot in range(width):
                    sums.left_counts[slot] = left[slot]
                gain, cut, weight = scan_gini(
                    scanned, targets.slot, None, node, sums.left_counts, sums.counts, bar
                )
            else:
                gain, cut, weight = scan_gini(scanned, targets.slot, weights, node, left, sums.total, bar)
        if cut >= 0:
            found, left_weight, bar = True, weight, gain + node.tolerance
            candidate.gain, candidate.cut, candidate.blanks_first = gain, cut, blanks_first
    if found:
        cut = candidate.cut
        candidate.low = rows[entries[cut] & POSITION]
        candidate.high = np.int64(rows[entries[cut + 1] & POSITION]) if cut + 1 < n_known else -1
        n_tests = n_cuts if recipe.quinlan else min(node.weight, column.n_values) - 1
        candidate.merit = merit_of(recipe, node, candidate.gain, float(n_tests), False)
        if recipe.every_column:
            right_weight = node.weight - left_weight - recipe.quinlan * blank_weight
            candidate.split_info = split_information(left_weight, right_weight, node.weight, layout.xlogx)
    return found
