"""The best cut for a node with few labels, whose counts fit one vector register.

Information gain in nats never exceeds chi-squared, which takes a few instructions. So entropy is worked out
only at the rare cuts whose chi-squared leaves them a chance, and the result is still exact.
"""

import math

import numpy as np

from glasswood.jit import inlined
from glasswood.lanes import WIDTH, lane_sum, load, spread, store
from glasswood.learn.trees.grower.label_scan import EVERY_LABEL, clear_side, impurities
from glasswood.learn.trees.grower.state import POSITION, Labels, Node

MOST_WEIGHT = 1 << 15
_SAFETY = 0.95
"""Up to MOST_WEIGHT, float32 holds the counts exactly, and chi-squared well within this."""
_SHARES, _SCALES, _COUNTS = range(3)
N_FIGURES = 3


@inlined
def spread_over_lanes(n_rows: int, labels: Labels, node: Node) -> bool:
    """Give each row a vector of its labels, if the node is small enough and its weights are whole."""
    if node.width > WIDTH or node.weight > MOST_WEIGHT or n_rows > len(labels.lanes):
        return False
    for position in range(n_rows):
        store(labels.lanes, position, spread(0.0))
        for cell in range(labels.start[position], labels.start[position + 1]):
            labels.lanes[position, labels.slots[cell]] = labels.weight[position]
    for slot in range(WIDTH):
        share = labels.total[slot] / node.weight if slot < node.width else 0.0
        labels.figures[_SHARES, slot] = share
        labels.figures[_SCALES, slot] = 1 / (share * (1 - share)) if 0 < share < 1 else 0.0
    return True


@inlined
def best_cut(
    entries: np.ndarray, labels: Labels, node: Node, table: np.ndarray, bar: float
) -> tuple[float, int]:
    """The best gain above `bar`, and the first entry after its cut, or -1. Every row has an entry."""
    shares, scales, counts = load(labels.figures, _SHARES), load(labels.figures, _SCALES), spread(0.0)
    whole, to_spread = np.float32(node.weight), _SAFETY * math.log(2) / node.weight
    best_gain, best, weight, needed = bar, -1, np.float32(0), np.float32(bar * to_spread)
    for item in range(len(entries) - 1):
        position = entries[item] & POSITION
        counts = counts + load(labels.lanes, position)
        weight += np.float32(labels.weight[position])
        apart = counts - shares * spread(weight)
        if lane_sum(apart * scales * apart) < needed * weight * (whole - weight):
            continue
        if entries[item] ^ entries[item + 1] <= POSITION or min(weight, whole - weight) < node.min_side:
            continue
        store(labels.figures, _COUNTS, counts)
        for slot in range(node.width):
            labels.side[slot] = labels.figures[_COUNTS, slot]
        of_side, of_rest = impurities(labels, np.int64(weight), EVERY_LABEL, node.width, table)
        gain = node.impurity - of_side - of_rest
        if gain > bar:
            best_gain, best, bar = gain, item + 1, gain + node.tolerance
            needed = np.float32(bar * to_spread)
    clear_side(labels, EVERY_LABEL, node.width)
    return best_gain, best
