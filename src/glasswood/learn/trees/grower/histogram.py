"""Sums a node's rows into the bins of the counted columns, at a cost that follows the cells present."""

import numpy as np

from glasswood.jit import Int, inlined, subroutine, trailing_zeros
from glasswood.learn.trees.grower.recipe import SQUARED_ERROR
from glasswood.learn.trees.grower.state import POSITION, RANK_SHIFT, Bins, Layout, Node, Targets

BINS_A_PAGE = 4096
_WORDS_A_PAGE = BINS_A_PAGE // 64
_NEGLIGIBLE = 1e-12


@subroutine
def fill_bins(
    rows: np.ndarray,
    weights: np.ndarray,
    layout: Layout,
    node: Node,
    targets: Targets,
    total: np.ndarray,
    bins: Bins,
) -> Int:
    """Fill `bins`, and return how many are present. `clear_bins` must follow."""
    sums, row_bins, width = bins.sums, layout.row_bins, np.uint64(node.width)
    n_cells = np.uint64(0)
    for position in range(len(rows)):
        start, stop = layout.row_start[rows[position]], layout.row_start[rows[position] + np.uint32(1)]
        n_cells += stop - start
        weight = weights[position]
        if node.criterion == SQUARED_ERROR:
            pull = targets.pull[position]
            for cell in range(start, stop):
                sums[row_bins[cell] * width] += pull
                sums[row_bins[cell] * width + np.uint64(1)] += weight
        else:
            slot = targets.slot[position]
            for cell in range(start, stop):
                sums[row_bins[cell] * width + slot] += weight
    if n_cells > 2 * len(layout.bin_column):
        n_listed = len(layout.bin_column)
        for listed in range(n_listed):
            bins.order[listed] = listed
    else:
        n_listed = _list_touched(rows, layout, bins)
    return _complete_columns(bins.order[:n_listed], layout, node, total, bins, bins.present)


@inlined
def fill_column(
    index: Int,
    entries: np.ndarray,
    weights: np.ndarray,
    layout: Layout,
    node: Node,
    targets: Targets,
    total: np.ndarray,
    bins: Bins,
    present: np.ndarray,
) -> Int:
    """The same for one column, from its entries in any order. Rows without one are in the common bin."""
    sums, width, one = bins.sums, np.uint64(node.width), np.uint64(1)
    first_bin, n_bins = np.uint64(layout.columns[index].first_bin), layout.columns[index].n_values + 1
    marked = np.uint64(0)
    for item in range(len(entries)):
        own, position = entries[item] >> RANK_SHIFT, entries[item] & POSITION
        marked |= one << ((own - first_bin) & np.uint64(63))
        if node.criterion == SQUARED_ERROR:
            sums[own * width] += targets.pull[position]
            sums[own * width + one] += weights[position]
        else:
            sums[own * width + targets.slot[position]] += weights[position]
    bins.marks[0] = marked if n_bins <= 64 else np.uint64(0)
    for item in range(len(entries) if n_bins > 64 else 0):
        own = (entries[item] >> RANK_SHIFT) - first_bin
        bins.marks[own >> np.uint64(6)] |= one << (own & np.uint64(63))
    is_whole = len(entries) == len(weights)
    listed = present if is_whole else bins.order
    n_listed = _take_marks(bins.marks[: (n_bins + 63) >> 6], first_bin, listed, np.uint64(0))
    if not is_whole:
        return _complete_columns(listed[:n_listed], layout, node, total, bins, present)
    for place in range(n_listed):
        weight = 0.0
        for slot in range(np.uint64(node.criterion == SQUARED_ERROR), width):
            weight += sums[present[place] * width + slot]
        bins.weight[present[place]] = weight
    return np.int64(n_listed)


@inlined
def _take_marks(marks: np.ndarray, first_bin: Int, listed: np.ndarray, n_listed: Int) -> Int:
    """Append the marked bins to `listed`, and clear the marks."""
    for place in range(len(marks)):
        word, marks[place] = marks[place], 0
        while word:
            listed[n_listed] = first_bin + np.uint64(64 * place) + trailing_zeros(word)
            n_listed += np.uint64(1)
            word &= word - np.uint64(1)
    return n_listed


@inlined
def _list_touched(rows: np.ndarray, layout: Layout, bins: Bins) -> Int:
    """Put the bins that these rows list into `bins.order`, ascending, by way of a bitmap."""
    one = np.uint64(1)
    for position in range(len(rows)):
        for cell in range(layout.row_start[rows[position]], layout.row_start[rows[position] + np.uint32(1)]):
            listed = np.uint64(layout.row_bins[cell])
            bins.marks[listed >> np.uint64(6)] |= one << (listed & np.uint64(63))
            bins.marked_pages[listed // np.uint64(BINS_A_PAGE)] = True
    n_listed = np.uint64(0)
    for page in range(len(bins.marked_pages)):
        if bins.marked_pages[page]:
            bins.marked_pages[page] = False
            marks = bins.marks[page * _WORDS_A_PAGE : (page + 1) * _WORDS_A_PAGE]
            n_listed = _take_marks(marks, np.uint64(page * BINS_A_PAGE), bins.order, n_listed)
    return np.int64(n_listed)


@inlined
def _complete_columns(
    listed: np.ndarray, layout: Layout, node: Node, total: np.ndarray, bins: Bins, present: np.ndarray
) -> Int:
    """Give each column's commonest bin what the others leave, and list the bins that hold something."""
    sums, width = bins.sums, np.uint64(node.width)
    first_weight = np.uint64(node.criterion == SQUARED_ERROR)
    n_present, place, one = np.uint64(0), np.uint64(0), np.uint64(1)
    while place < len(listed):
        column = layout.bin_column[listed[place]]
        common = np.uint64(layout.columns[column].common_bin)
        for slot in range(width):
            sums[common * width + slot] = total[slot]
        rest, first = node.weight, n_present
        while place < len(listed) and layout.bin_column[listed[place]] == column:
            own = listed[place]
            place += one
            if own != common:
                weight = 0.0
                for slot in range(width):
                    sums[common * width + slot] -= sums[own * width + slot]
                    weight += sums[own * width + slot] if slot >= first_weight else 0.0
                rest -= weight
                bins.weight[own], present[n_present] = weight, own
                n_present += np.uint64(weight > 0)
        if rest > _NEGLIGIBLE * node.weight:
            bins.weight[common], at = rest, n_present
            while at > first and present[at - one] > common:
                present[at] = present[at - one]
                at -= one
            present[at] = common
            n_present += one
        else:
            for slot in range(width):
                sums[common * width + slot] = 0.0
    return np.int64(n_present)


@inlined
def clear_bins(sums: np.ndarray, present: np.ndarray, width: int) -> None:
    for place in range(len(present)):
        for slot in range(width):
            sums[present[place] * np.uint64(width) + np.uint64(slot)] = 0.0
