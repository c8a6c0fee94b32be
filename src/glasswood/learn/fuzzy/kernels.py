"""The loops over rows behind the classic fuzzy trees and the cuts by class."""

import numpy as np

from glasswood.jit import inlined, kernel
from glasswood.learn.trees.grower.impurity import xlogx


@kernel
def tally(
    graded: np.ndarray,
    codes: np.ndarray,
    code_starts: np.ndarray,
    blanks: np.ndarray,
    y: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    by_min: bool,
    rows: np.ndarray,
    degrees: np.ndarray,
    branch_cut: float,
    term_cut: float,
    out: np.ndarray,
) -> None:
    """Add to `out[class, term]` the mass that a node's rows have in both. `Memberships` describes the arrays.

    With memberships in `classes`, which are joined by min, the last row of `out` gets each term's own mass.
    """
    n_graded_classes = classes.shape[1]
    for item in range(len(rows)):
        row, degree = np.uint64(rows[item]), degrees[item]
        if degree < branch_cut:
            continue
        # Either intersection is scale × min(cap, membership).
        scale, cap = (weights[row], degree) if by_min else (weights[row] * degree, 1.0)
        for slot in range(n_graded_classes + 1):
            own = cap if slot == n_graded_classes else min(cap, classes[row, slot])
            if own > 0:
                into = np.uint64(slot if n_graded_classes else y[row])
                _add_row(graded, codes, code_starts, blanks, row, scale, own, term_cut, out, into)


@inlined
def _add_row(
    graded: np.ndarray,
    codes: np.ndarray,
    code_starts: np.ndarray,
    blanks: np.ndarray,
    row: np.uint64,
    scale: float,
    cap: float,
    cut: float,
    out: np.ndarray,
    into: np.uint64,
) -> None:
    for term in range(graded.shape[1]):
        membership = graded[row, term]
        capped = membership if membership < cap else cap
        out[into, term] += scale * (capped if membership >= cut else 0.0)
    for variable in range(codes.shape[1]):
        if codes[row, variable] >= 0:
            out[into, np.uint64(code_starts[variable] + codes[row, variable])] += scale * cap
            continue
        for term in range(code_starts[variable], code_starts[variable + 1]):
            out[into, term] += scale * min(cap, blanks[term]) * (blanks[term] >= cut)


@kernel
def descend(
    graded: np.ndarray,
    codes: np.ndarray,
    code_starts: np.ndarray,
    blanks: np.ndarray,
    y: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    by_min: bool,
    rows: np.ndarray,
    degrees: np.ndarray,
    term: int,
    kept_rows: np.ndarray,
    kept_degrees: np.ndarray,
    branch_cut: float,
    sums: np.ndarray,
) -> int:
    """Keep the rows that reach a term's branch, and count them. A negative term keeps every row as it is.

    Each class's mass, then the branch's own, is added to `sums[0]` if under the cut, and else to `sums[1]`.
    """
    variable = 0
    while variable < codes.shape[1] - 1 and code_starts[variable + 1] <= term:
        variable += 1
    n_kept = 0
    for item in range(len(rows)):
        row, membership = np.uint64(rows[item]), 1.0
        if term >= graded.shape[1]:
            code = codes[row, variable]
            membership = blanks[term] if code < 0 else 1.0 * (code_starts[variable] + code == term)
        elif term >= 0:
            membership = graded[row, term]
        degree = min(degrees[item], membership) if by_min else degrees[item] * membership
        kept_rows[n_kept], kept_degrees[n_kept] = row, degree
        n_kept += degree > 0
    for item in range(n_kept):
        row, degree = np.uint64(kept_rows[item]), kept_degrees[item]
        side = np.uint64(degree >= branch_cut)
        sums[side, sums.shape[1] - 1] += weights[row] * degree
        if not classes.shape[1]:
            sums[side, np.uint64(y[row])] += weights[row] * degree
        for slot in range(classes.shape[1]):
            sums[side, slot] += weights[row] * min(degree, classes[row, slot])
    return n_kept


@kernel
def best_cut(
    values: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    table: np.ndarray,
) -> tuple[int, float]:
    """How many of the sorted rows to put on the left, and the gain in bits times their weight; 0 for no cut.

    `left` starts at zero and `right` with each class's weight.
    """
    weight = left_weight = in_classes = 0.0
    for slot in range(len(right)):
        weight += right[slot]
        in_classes += xlogx(table, right[slot])
    whole, best, best_gain = in_classes - xlogx(table, weight), 0, 0.0
    for row in range(len(values) - 1):
        own = y[row]
        in_classes -= xlogx(table, left[own]) + xlogx(table, right[own])
        left[own] += weights[row]
        right[own] -= weights[row]
        left_weight += weights[row]
        in_classes += xlogx(table, left[own]) + xlogx(table, right[own])
        if values[row] < values[row + 1]:
            gain = in_classes - xlogx(table, left_weight) - xlogx(table, weight - left_weight) - whole
            if gain > best_gain + 1e-9 * weight:
                best, best_gain = row + 1, gain
    return best, best_gain
