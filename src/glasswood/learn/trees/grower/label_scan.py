"""Clare and King's (2001) impurity for rows with several labels: each label's binary entropy, summed.

A test parts a *side* from the rest of the node. Only the side's rows and labels are visited.
"""

import numpy as np

from glasswood.jit import Int, inlined, subroutine
from glasswood.learn.trees.grower.impurity import xlogx
from glasswood.learn.trees.grower.recipe import LABEL_ENTROPY, Recipe
from glasswood.learn.trees.grower.state import POSITION, ROUNDING, Labels, Node

EVERY_LABEL = -1
"""In place of the number of `Labels.touched`."""
_CAUTION = 0.75


@inlined
def _xlogx(table: np.ndarray, weight: float) -> float:
    """Weights are integers only where the table holds their every sum."""
    return table[np.uint64(weight)] if isinstance(weight, int) else xlogx(table, weight)


@inlined
def _entropy(table: np.ndarray, carrying: float, weight: float) -> float:
    return _xlogx(table, weight) - _xlogx(table, carrying) - _xlogx(table, max(0, weight - carrying))


@subroutine
def describe_labels(
    row: np.ndarray, weights: np.ndarray, labels: Labels, recipe: Recipe, table: np.ndarray
) -> Node:
    """Number the node's labels, list them by position, and sum them."""
    width, n_listed, weight = 0, np.uint64(0), 0.0
    for position in range(len(row)):
        labels.weight[position] = weights[position]
        weight += weights[position]
        for cell in range(labels.row_start[row[position]], labels.row_start[row[position] + np.uint32(1)]):
            label = labels.row_labels[cell]
            if labels.slot_of_label[label] < 0:
                labels.slot_of_label[label], labels.touched[width], labels.total[width] = width, label, 0
                width += 1
            labels.slots[n_listed] = labels.slot_of_label[label]
            labels.total[labels.slots[n_listed]] += labels.weight[position]
            n_listed += np.uint64(1)
        labels.start[position + 1] = n_listed
    labels.total[width] = weight
    impurity = 0.0
    for slot in range(width):
        labels.slot_of_label[labels.touched[slot]] = -1
        impurity += _entropy(table, labels.total[slot], labels.total[width])
    for side_weight in range(int(min(weight + 1, len(labels.rest_impurity)))):
        labels.rest_impurity[side_weight] = np.nan
    if n_listed == width * len(row):
        impurity = 0.0
    min_side = max(recipe.min_leaf * (1 - ROUNDING), 1e-12 * weight)
    return Node(LABEL_ENTROPY, width, weight, impurity, False, min_side, ROUNDING * max(weight, impurity))


@inlined
def load_side(entries: np.ndarray, labels: Labels, width: int) -> tuple[float, Int]:
    """Sum these rows into the zeroed `labels.side`. Returns their weight and how many labels they touch."""
    if 2 * len(entries) > width:
        return _move(entries, 0, len(entries), 1, labels), EVERY_LABEL
    weight, n_touched = labels.side[0], np.uint64(0)
    for item in range(len(entries)):
        position = entries[item] & POSITION
        own = labels.weight[position]
        weight += own
        for cell in range(labels.start[position], labels.start[position + np.uint64(1)]):
            slot = labels.touched[n_touched] = labels.slots[cell]
            n_touched += np.uint64(labels.side[slot] == 0)
            labels.side[slot] += own
    return weight, np.int64(n_touched) if 2 * np.int64(n_touched) < width else EVERY_LABEL


@inlined
def clear_side(labels: Labels, n_touched: Int, width: int) -> None:
    for slot in range(width if n_touched == EVERY_LABEL else 0):
        labels.side[slot] = 0
    for place in range(n_touched):
        labels.side[labels.touched[place]] = 0


@inlined
def _move(entries: np.ndarray, start: int, stop: int, sign: int, labels: Labels) -> float:
    """Add rows to the side or take them away, and return the change in its weight."""
    moved = labels.side[0] - labels.side[0]
    for item in range(np.uint64(start), np.uint64(stop)):
        position = entries[item] & POSITION
        own = sign * labels.weight[position]
        moved += own
        for cell in range(labels.start[position], labels.start[position + np.uint64(1)]):
            labels.side[labels.slots[cell]] += own
    return moved


@inlined
def impurities(
    labels: Labels, weight: Int | float, n_touched: Int, width: int, table: np.ndarray
) -> tuple[float, float]:
    """Of the side, which has this weight, and of the rest."""
    side, total, rest_weight = labels.side, labels.total, labels.total[width] - weight
    of_side = of_rest = 0.0
    if n_touched == EVERY_LABEL:
        whole_side, whole_rest = _xlogx(table, weight), _xlogx(table, rest_weight)
        for slot in range(width):
            inside, outside = side[slot], total[slot] - side[slot]
            of_side += whole_side - _xlogx(table, inside) - _xlogx(table, weight - inside)
            of_rest += whole_rest - _xlogx(table, outside) - _xlogx(table, rest_weight - outside)
        return of_side, of_rest
    # Were the side to carry no label, the rest's impurity would depend on its weight alone.
    kept = np.int64(weight)
    is_kept = kept == weight and 0 <= kept < len(labels.rest_impurity)
    if is_kept and not np.isnan(labels.rest_impurity[kept]):
        of_rest = labels.rest_impurity[kept]
    else:
        for slot in range(width):
            of_rest += _entropy(table, total[slot], rest_weight)
        if is_kept:
            labels.rest_impurity[kept] = of_rest
    for place in range(n_touched):
        inside, carrying = side[labels.touched[place]], total[labels.touched[place]]
        of_side += _entropy(table, inside, weight)
        of_rest += _entropy(table, carrying - inside, rest_weight) - _entropy(table, carrying, rest_weight)
    return of_side, of_rest


@inlined
def gain_of_side(entries: np.ndarray, labels: Labels, node: Node, table: np.ndarray) -> tuple[float, bool]:
    """With whether both it and the rest are heavy enough."""
    weight, n_touched = load_side(entries, labels, node.width)
    of_side, of_rest = impurities(labels, weight, n_touched, node.width, table)
    clear_side(labels, n_touched, node.width)
    return node.impurity - of_side - of_rest, min(weight, node.weight - weight) >= node.min_side


@subroutine
def best_suffix(
    entries: np.ndarray, is_whole: bool, labels: Labels, node: Node, table: np.ndarray, bar: float
) -> tuple[float, int]:
    """The best side `entries[cut:]` that gains more than `bar`: its gain, and its cut or -1.

    `is_whole` says that the entries are all of the node's. Weighted impurity never falls as rows join, so no
    cut between two others leaves less than the rest at the first plus the side at the second. That lets the
    scan stride over most cuts and still be exact.
    """
    width, n_entries = node.width, len(entries)
    if is_whole:
        for slot in range(width):
            labels.side[slot] = labels.total[slot]
        weight, n_touched, of_side, of_rest = labels.total[width], EVERY_LABEL, node.impurity, 0.0
    else:
        weight, n_touched = load_side(entries, labels, width)
        of_side, of_rest = impurities(labels, weight, n_touched, width, table)
    needed, best_gain, best_cut = node.impurity - bar, bar, -1
    cut, longest, last = 0, n_entries, entries[n_entries - 1]
    while True:
        is_allowed = (cut > 0 or not is_whole) and min(weight, node.weight - weight) >= node.min_side
        if of_side + of_rest < needed and is_allowed:
            best_gain, best_cut = node.impurity - of_side - of_rest, cut
            needed = of_side + of_rest - node.tolerance
        if entries[np.uint64(cut)] ^ last <= POSITION or of_rest >= needed:
            break
        spare_rows = _CAUTION * (of_side + of_rest - needed) / (of_side + node.tolerance) * (n_entries - cut)
        following = cut + int(max(1.0, min(spare_rows, longest, n_entries - cut)))
        skips = entries[np.uint64(cut)] ^ entries[np.uint64(following - 1)] > POSITION
        rank = entries[np.uint64(following - 1)]
        while following < n_entries and entries[np.uint64(following)] ^ rank <= POSITION:
            following += 1
        weight += _move(entries, cut, following, -1, labels)
        next_side, next_rest = impurities(labels, weight, n_touched, width, table)
        if skips and of_rest + next_side < needed:
            weight += _move(entries, cut, following, 1, labels)
            longest = min(longest, following - cut) // 2
        elif following == n_entries:
            break
        else:
            cut, longest, of_side, of_rest = following, n_entries, next_side, next_rest
    clear_side(labels, n_touched, width)
    return best_gain, best_cut
