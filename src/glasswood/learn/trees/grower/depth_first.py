"""The growth loop: take a pending node, find its test, divide its rows, and queue its children."""

import numpy as np

from glasswood.jit import inlined, kernel
from glasswood.learn.trees.grower.choose import choose
from glasswood.learn.trees.grower.counted_columns import search_counted
from glasswood.learn.trees.grower.histogram import clear_bins, fill_bins
from glasswood.learn.trees.grower.partition import copy_to_free_space, divide, queue_children
from glasswood.learn.trees.grower.recipe import Recipe
from glasswood.learn.trees.grower.routing import UNDECIDED, route_bins, route_counted_rows, route_sorted
from glasswood.learn.trees.grower.sorted_columns import search_sorted
from glasswood.learn.trees.grower.state import Bins, Layout, Moves, Node, Output, Rows, Sums, Targets
from glasswood.learn.trees.grower.targets import describe
from glasswood.models.tree import STOP

_EVEN_CUT = 0.4


@kernel
def grow_depth_first(
    layout: Layout,
    recipe: Recipe,
    rows: Rows,
    pending: np.ndarray,
    n_pending: int,
    first_id: int,
    budget: int,
    output: Output,
    targets: Targets,
    sums: Sums,
    bins: Bins,
    moves: Moves,
    candidates: np.ndarray,
) -> tuple[int, int, int, int]:
    """Grow until nothing is pending, `budget` rows have been visited, or an array is full.

    Returns the numbers of pending nodes, of nodes and routes written, and of the last candidates.
    """
    n_nodes = n_routes = visited = n_candidates = 0
    most_branches = len(moves.branch_stop)
    while n_pending and visited < budget and n_nodes < len(output.nodes):
        item = pending[n_pending - 1]
        n_options = recipe.options[item.depth] if item.depth < len(recipe.options) else 1
        hunch = item.option - n_options
        n_options += (recipe.hunches[0] >= 0) + (recipe.hunches[1] >= 0) if item.depth == 0 else 0
        keeps_item, n_shared = item.option + 1 < n_options, item.shared_stop - item.shared_start
        if (
            n_pending + most_branches > len(pending)
            or n_routes + most_branches > len(output.routes)
            or ((keeps_item or n_shared) and item.free + item.stop - item.start + n_shared > len(rows.row))
        ):
            break
        n_pending -= 1
        if n_shared:
            copy_to_free_space(rows, item)
        record, stats = output.nodes[n_nodes], output.stats[n_nodes]
        _start_leaf(record, stats, item)
        node_id = first_id + n_nodes
        n_nodes += 1
        n_candidates = 0
        visited += item.stop - item.start + 1
        if item.start == item.stop:
            continue
        row, weight = rows.row[item.start : item.stop], rows.weight[item.start : item.stop]
        node = describe(row, weight, layout, recipe, stats, targets, sums)
        record.weight, record.impurity = node.weight, node.impurity
        min_merit = recipe.min_merit_aside if item.aside else recipe.min_merit
        min_merit = min_merit if min_merit and n_options == 1 else -np.inf
        if (
            node.impurity <= max(0.0, min_merit)
            or node.weight < 2 * node.min_side
            or item.depth >= recipe.max_depth
        ):
            continue

        only = recipe.hunches[hunch] if hunch >= 0 else -1
        if hunch >= 0:
            node = _with_even_cuts(node)
        n_present = (
            fill_bins(row, weight, layout, node, targets, sums.total, bins) if len(layout.bin_column) else 0
        )
        present = bins.present[:n_present]
        in_full = recipe.every_column or item.option > 0
        n_candidates = _search(
            rows, item, present, only, in_full, layout, recipe, node, targets, sums, bins, candidates
        )
        place = choose(
            candidates[:n_candidates], layout.columns, recipe, node, item.option if hunch < 0 else 0
        )
        place = place if place >= 0 and candidates[place].merit >= min_merit else -1
        clear_bins(bins, n_present, node.width)
        if keeps_item and (place >= 0 or item.depth == 0):
            # The next option finds the rows as they are now, so this one works on a copy.
            pending[n_pending + 1] = item
            item.option, item.aside = item.option + 1, True
            n_pending += 1
            item = pending[n_pending]
            copy_to_free_space(rows, item)
        if place >= 0:
            _route(
                record,
                candidates[place],
                rows,
                item,
                present,
                layout,
                recipe,
                bins,
                moves,
                output.routes[n_routes:],
            )
            n_routes += record.n_routes
            divide(rows, item, record.n_children + recipe.quinlan, item.depth + 1 < recipe.max_depth, moves)
            if record.blank == UNDECIDED:
                record.blank = moves.branch_weight[1] > moves.branch_weight[0]
            queue_children(item, node_id, np.int64(record.n_children), moves, pending[n_pending:])
            n_pending += record.n_children
    return n_pending, n_nodes, n_routes, n_candidates


@inlined
def _start_leaf(record: np.record, stats: np.ndarray, item: np.record) -> None:
    record.parent, record.branch, record.column = item.parent, item.branch, -1
    record.n_children = record.n_routes = record.low = record.high = 0
    record.blank = record.other = STOP
    record.weight = record.impurity = record.gain = record.charge = 0.0
    for slot in range(len(stats)):
        stats[slot] = 0.0


@inlined
def _with_even_cuts(node: Node) -> Node:
    min_side = max(node.min_side, _EVEN_CUT * node.weight)
    return Node(
        node.criterion, node.width, node.weight, node.impurity, node.unweighted, min_side, node.tolerance
    )


@inlined
def _search(
    rows: Rows,
    item: np.record,
    present: np.ndarray,
    only: int,
    in_full: bool,
    layout: Layout,
    recipe: Recipe,
    node: Node,
    targets: Targets,
    sums: Sums,
    bins: Bins,
    candidates: np.ndarray,
) -> int:
    """Collect each column's best test. Unless `in_full`, one that cannot match the best so far is passed over."""
    row, weight = rows.row[item.start : item.stop], rows.weight[item.start : item.stop]
    bar = recipe.min_gain * node.weight - node.tolerance
    n_candidates = first = slot = 0
    while first < len(present) or slot < len(layout.sorted_columns):
        candidate = candidates[n_candidates]
        candidate.low = candidate.high = 0
        if first < len(present):
            candidate.column, stop = layout.bin_column[present[first]], first + 1
            while stop < len(present) and layout.bin_column[present[stop]] == candidate.column:
                stop += 1
            candidate.first_present, candidate.stop_present = first, stop
            found = (
                stop > first + 1
                and (only < 0 or only == candidate.column)
                and search_counted(
                    candidate,
                    present[first:stop],
                    layout,
                    recipe,
                    node,
                    len(targets.slot_of_class),
                    sums,
                    bins,
                    bar,
                )
            )
            first = stop
        else:
            candidate.column, entries = (
                layout.sorted_columns[slot],
                rows.entries[slot, item.start : item.stop],
            )
            found = (only < 0 or only == candidate.column) and search_sorted(
                candidate, entries, row, weight, layout, recipe, node, targets, sums, bar
            )
            slot += 1
        if found:
            n_candidates += 1
            if not in_full:
                bar = max(bar, candidate.merit - 2 * node.tolerance)
    return n_candidates


@inlined
def _route(
    record: np.record,
    winner: np.record,
    rows: Rows,
    item: np.record,
    present: np.ndarray,
    layout: Layout,
    recipe: Recipe,
    bins: Bins,
    moves: Moves,
    routes: np.ndarray,
) -> None:
    record.column, record.low, record.high = winner.column, winner.low, winner.high
    record.gain = max(0.0, winner.gain)
    record.charge = winner.gain - winner.merit if recipe.chance else 0.0
    slot = layout.columns[winner.column].slot
    if slot >= 0:
        route_sorted(record, winner, rows.entries[slot, item.start : item.stop], recipe, moves.branch)
    else:
        route_bins(
            record, winner, present[winner.first_present : winner.stop_present], layout, recipe, bins, routes
        )
        route_counted_rows(rows.row[item.start : item.stop], winner.column, layout, bins, moves.branch)
