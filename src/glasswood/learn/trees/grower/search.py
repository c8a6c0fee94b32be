"""Collects each column's best test at one node."""

import numpy as np

from glasswood.jit import inlined
from glasswood.learn.trees.grower.counted_columns import search_counted
from glasswood.learn.trees.grower.histogram import clear_bins, fill_bins
from glasswood.learn.trees.grower.recipe import GINI, Recipe
from glasswood.learn.trees.grower.sorted_columns import search_sorted
from glasswood.learn.trees.grower.state import Layout, Node, Rows, Scratch
from glasswood.learn.trees.grower.targets import fill_pulls


@inlined
def search_node(
    rows: Rows, item: np.record, only: int, layout: Layout, recipe: Recipe, node: Node, scratch: Scratch
) -> int:
    """Fill `scratch.candidates` from every column, or from the `only` one, and return how many there are.

    Where the winner alone matters, a column that cannot match the best so far is passed over.
    """
    row, weight = rows.row[item.start : item.stop], rows.weight[item.start : item.stop]
    targets, sums, bins, _, candidates = scratch
    if node.criterion == GINI and node.width == 2 and len(layout.sorted_columns):
        fill_pulls(weight, node.weight, targets, sums)
    in_full = recipe.every_column or item.option > 0
    bar = recipe.min_gain * node.weight - node.tolerance
    first_column, last_column = (0, len(layout.columns) - 1) if only < 0 else (only, only)
    n_candidates = n_present = first = 0
    for step in range(len(layout.columns) + 1):
        candidate = candidates[n_candidates]
        candidate.low = candidate.high = 0
        if step < len(layout.sorted_columns):
            candidate.column, entries = (
                layout.sorted_columns[step],
                rows.entries[step, item.start : item.stop],
            )
            found = first_column <= candidate.column <= last_column and search_sorted(
                candidate, entries, row, weight, layout, recipe, node, targets, sums, bar
            )
        else:
            if (
                step == len(layout.sorted_columns)
                and len(layout.bin_column)
                and layout.bin_column[0] <= last_column
            ):
                n_present = fill_bins(row, weight, layout, node, targets, sums.total, bins)
            if first == n_present:
                break
            candidate.column, stop = layout.bin_column[bins.present[first]], first + 1
            if candidate.column > last_column:
                break
            while stop < n_present and layout.bin_column[bins.present[np.uint64(stop)]] == candidate.column:
                stop += 1
            candidate.first_present, candidate.stop_present, present = first, stop, bins.present[first:stop]
            found = (stop > first + 1 and candidate.column >= first_column) and search_counted(
                candidate, present, layout, recipe, node, len(targets.slot_of_class), sums, bins, bar
            )
            first = stop
        n_candidates += found
        if found and not in_full:
            bar = max(bar, candidate.merit - 2 * node.tolerance)
            # Nothing beats a test that leaves no impurity, and a tie goes to the earlier column.
            if candidate.merit >= node.impurity - node.tolerance / 2:
                last_column = candidate.column
    clear_bins(bins.sums, bins.present[:n_present], node.width)
    return n_candidates
