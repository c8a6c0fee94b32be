"""Routes and divides a node's rows in one pass, where they have codes and so no entries to keep in order."""

import numpy as np

from glasswood.jit import inlined
from glasswood.learn.trees.grower.partition import close_two_parts
from glasswood.learn.trees.grower.routing import UNDECIDED
from glasswood.learn.trees.grower.state import Scratch


@inlined
def divide_by_codes(
    record: np.record,
    winner: np.record,
    column: np.record,
    row: np.ndarray,
    weight: np.ndarray,
    codes: np.ndarray,
    scratch: Scratch,
) -> None:
    """`codes` are the winning column's. For categories, `route_bins` comes first."""
    moves, branch_of_code = scratch.moves, scratch.bins.branch[column.first_bin :]
    low = winner.low - column.first_bin if column.slot < 0 else np.int64(codes[winner.low])
    blank_code, blank, is_unordered = column.blank_code, 1 - winner.blanks_first, column.unordered
    n_first, second_weight, has_blanks = np.uint64(0), 0.0, False
    for position in range(len(row)):
        own_row, own_weight = row[position], weight[position]
        code = codes[own_row]
        if is_unordered:
            second = np.int64(branch_of_code[code])
        else:
            second = blank if code == blank_code else np.int64(code > low)
            has_blanks |= code == blank_code
        n_second = np.uint64(position) - n_first
        row[n_first] = moves.spill[n_second] = own_row
        weight[n_first] = moves.spilled_weight[n_second] = own_weight
        second_weight += own_weight * second
        n_first += np.uint64(1 - second)
    close_two_parts(row, weight, n_first, record.weight - second_weight, second_weight, moves)
    if not is_unordered:
        record.n_children, record.blank = 2, blank if has_blanks else UNDECIDED
