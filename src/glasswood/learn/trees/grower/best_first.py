"""Orders the pending nodes by their parent's gain, so that a budget of leaves goes where it gains most.

A node's test is found before it is known to be kept. It is kept when its children's turn comes.
"""

import math

import numpy as np

from glasswood.jit import Int, inlined, subroutine

NO_BUDGET = -1
"""In place of the number of spare leaves, for growth that is depth first."""


@inlined
def make_wait(children: np.ndarray, gain: float) -> None:
    # Rounded, so that equal gains go to the earlier node whatever the order of summing was.
    step = 10.0 ** (math.floor(math.log10(gain)) - 9) if gain > 1e-290 else 1.0
    for place in range(len(children)):
        children[place].priority, children[place].n_waiting = np.rint(gain / step) * step, len(children)


@subroutine
def bring_forward(pending: np.ndarray, n_heaped: Int, n_pending: Int, spare_leaves: Int) -> tuple[Int, Int]:
    """Put the next node last, with a heap before it. Returns the numbers of nodes and of leaves left."""
    while n_pending:
        for place in range(n_heaped, n_pending):
            _sift_up(pending, place)
        n_waiting = pending[0].n_waiting
        n_heaped = n_pending - max(1, n_waiting)
        for last in range(n_pending - 1, n_heaped - 1, -1):
            _swap(pending, 0, last)
            _sift_down(pending, last)
        if not n_waiting:
            break
        if n_waiting - 1 > spare_leaves:
            n_pending = n_heaped
            continue
        spare_leaves -= n_waiting - 1
        for place in range(n_heaped, n_pending):
            pending[place].priority, pending[place].n_waiting = np.inf, 0
    return n_pending, spare_leaves


@inlined
def _precedes(one: np.record, other: np.record) -> bool:
    if one.priority != other.priority:
        return one.priority > other.priority
    return one.parent < other.parent or (one.parent == other.parent and one.branch < other.branch)


@inlined
def _swap(pending: np.ndarray, one: Int, other: Int) -> None:
    """The last place of the array is always free."""
    pending[len(pending) - 1] = pending[one]
    pending[one] = pending[other]
    pending[other] = pending[len(pending) - 1]


@inlined
def _sift_up(pending: np.ndarray, place: Int) -> None:
    while place and _precedes(pending[place], pending[(place - 1) // 2]):
        _swap(pending, place, (place - 1) // 2)
        place = (place - 1) // 2


@inlined
def _sift_down(pending: np.ndarray, n_heaped: Int) -> None:
    place = 0
    while 2 * place + 1 < n_heaped:
        child = 2 * place + 1
        child += child + 1 < n_heaped and _precedes(pending[child + 1], pending[child])
        if not _precedes(pending[child], pending[place]):
            break
        _swap(pending, place, child)
        place = child
