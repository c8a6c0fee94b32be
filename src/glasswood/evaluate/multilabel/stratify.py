"""Iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011): folds that share out every label."""

import numpy as np
from scipy.sparse import csr_array

from glasswood.jit import Int, kernel, subroutine

_DONE = 2**62


def stratify(labels: csr_array, shares: np.ndarray, seed: int) -> np.ndarray:
    """The fold of each row. The folds take these shares of the rows, and as near as can be of each label."""
    n_rows, n_labels = labels.shape
    order = np.random.default_rng(seed).permutation(n_rows)
    starts, members = labels.indptr.astype(np.int64), labels.indices.astype(np.int64)
    counts = np.bincount(members, minlength=n_labels)
    room = np.diff(np.rint(np.cumsum(shares) * n_rows), prepend=0)
    fold_of = np.full(n_rows, -1, np.int32)
    ends, carriers = np.cumsum(counts), np.empty(len(members), np.int64)
    rarest = np.full(2 * n_labels, _DONE)
    _deal(starts, members, order, counts, ends, carriers, rarest, np.outer(counts, shares), room, fold_of)
    return fold_of


@kernel
def _deal(
    starts: np.ndarray,
    members: np.ndarray,
    order: np.ndarray,
    left: np.ndarray,
    firsts: np.ndarray,
    carriers: np.ndarray,
    rarest: np.ndarray,
    wanted: np.ndarray,
    room: np.ndarray,
    fold_of: np.ndarray,
) -> None:
    """The label with the fewest rows left goes next, and each of its rows to the fold that wants it most."""
    for row in order:
        for label in members[starts[row] : starts[row + 1]]:
            firsts[label] -= 1
            carriers[firsts[label]] = row
    for label in range(len(left)):
        _note(rarest, label, left)
    while rarest[1] != _DONE:
        label = rarest[1] % len(left)
        place = firsts[label]
        while left[label]:
            row = carriers[place]
            place += 1
            if fold_of[row] < 0:
                fold = _neediest(wanted[label], room)
                fold_of[row] = fold
                room[fold] -= 1
                for other in members[starts[row] : starts[row + 1]]:
                    wanted[other, fold] -= 1
                    left[other] -= 1
                    _note(rarest, other, left)
    for row in order:
        if fold_of[row] < 0:
            fold_of[row] = _neediest(room, room)
            room[fold_of[row]] -= 1


@subroutine
def _note(rarest: np.ndarray, label: Int, left: np.ndarray) -> None:
    """Update a tournament whose winner, at position 1, is the label with the fewest rows left."""
    node = len(left) + label
    rarest[node] = left[label] * len(left) + label if left[label] else _DONE
    while node > 1:
        node //= 2
        rarest[node] = min(rarest[2 * node], rarest[2 * node + 1])


@subroutine
def _neediest(wanted: np.ndarray, room: np.ndarray) -> Int:
    best = -1
    for fold in range(len(room)):
        if room[fold] > 0 and (best < 0 or (wanted[fold], room[fold]) > (wanted[best], room[best])):
            best = fold
    return best
