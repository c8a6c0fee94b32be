"""The growth loop: take a pending node, find its test, divide its rows, and queue its children."""

import numpy as np

from glasswood.jit import inlined, kernel
from glasswood.learn.trees.grower.choose import choose, with_min_side
from glasswood.learn.trees.grower.partition import copy_to_free_space, divide, queue_children
from glasswood.learn.trees.grower.recipe import Recipe
from glasswood.learn.trees.grower.routing import UNDECIDED, route_bins, route_counted_rows, route_sorted
from glasswood.learn.trees.grower.search import search_node
from glasswood.learn.trees.grower.state import Layout, Output, Rows, Scratch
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
    scratch: Scratch,
) -> tuple[int, int, int, int]:
    """Grow until nothing is pending, `budget` rows have been visited, or an array is full.

    Returns the numbers of pending nodes, of nodes and routes written, and of the last candidates.
    """
    targets, sums, bins, moves, candidates = scratch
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

        only = -1
        if hunch >= 0:
            only, node = recipe.hunches[hunch], with_min_side(node, _EVEN_CUT * node.weight)
        n_candidates = search_node(rows, item, only, layout, recipe, node, scratch)
        place = choose(candidates[:n_candidates], layout.columns, recipe, node, item.option * (hunch < 0))
        splits = place >= 0 and candidates[place].merit >= min_merit
        if keeps_item and (splits or item.depth == 0):
            # The next option finds the rows as they are now, so this one works on a copy.
            pending[n_pending + 1] = item
            item.option, item.aside = item.option + 1, True
            n_pending += 1
            item = pending[n_pending]
            copy_to_free_space(rows, item)
        if not splits:
            continue

        winner = candidates[place]
        record.column, record.low, record.high = winner.column, winner.low, winner.high
        record.gain, record.charge = (
            max(0.0, winner.gain),
            winner.gain - winner.merit if recipe.chance else 0.0,
        )
        slot = layout.columns[winner.column].slot
        if slot >= 0:
            route_sorted(record, winner, rows.entries[slot, item.start : item.stop], recipe, moves.branch)
        else:
            route_bins(record, winner, layout, recipe, bins, output.routes[n_routes:])
            route_counted_rows(row, winner.column, layout, bins, moves.branch)
        n_routes += record.n_routes
        # Children that are sure to be leaves never read their entries.
        goes_on = item.depth + 1 < recipe.max_depth and len(row) > 2
        divide(rows, item, record.n_children + recipe.quinlan, goes_on, moves)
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
