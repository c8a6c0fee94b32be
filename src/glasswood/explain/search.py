"""The search for the smallest change: branch and bound over ranges of cells, one row at a time.

Each column starts with all of its cells open. Taking a branch narrows them, and a column counts as changed
once the row's own cell is outside. The search allows one changed column, then two, and so on, so the first
round that finds a change has the fewest; within a round the least distance wins, then the best support.

Cells and points are numbered through all axes, one axis after another.
"""

from typing import NamedTuple

import numpy as np

from glasswood.jit import inlined, kernel, subroutine

KEEP = -1
"""In place of a point: the column stays as it is."""
_NO_POINT = -2
_SAME_DISTANCE = 1e-9
_FARTHEST = 1e6
"""Distances stop here, so that an infinite value leaves the other columns' distances legible."""


class Space(NamedTuple):
    first_cell: np.ndarray
    """For each axis, and one more."""
    locked: np.ndarray
    spread: np.ndarray
    typical: np.ndarray
    point_from: np.ndarray
    point_until: np.ndarray
    """For each cell, the first point in or above it and the last in or below it."""
    point_cell: np.ndarray
    point_amount: np.ndarray


class Cases(NamedTuple):
    """Rows by axes, and what the search finds for them."""

    cell: np.ndarray
    amount: np.ndarray
    point: np.ndarray
    gave_up: np.ndarray


class Branches(NamedTuple):
    """A tree in which each test is a list of runs of cells, and each STOP a leaf."""

    axis: np.ndarray
    """-1 for a leaf."""
    first_run: np.ndarray
    """For each node, and one more."""
    run_low: np.ndarray
    run_high: np.ndarray
    run_child: np.ndarray
    run_width: np.ndarray
    """How many children from `run_child` on the run leads to: more than one is a blend."""
    run_weight: np.ndarray
    heaviest_runs: np.ndarray
    """Each node's runs by falling weight."""
    portion: np.ndarray
    """Each node's part of a blend."""
    best_merit: np.ndarray
    worst_merit: np.ndarray
    """Nodes by answers: the extremes over the leaves below."""


class Clauses(NamedTuple):
    """A rule list as clauses, each a list of runs of cells of which one must hold.

    There is a clause for each condition, that it holds, and then one for each rule, that it fails.
    """

    first_condition: np.ndarray
    """For each rule, and one more."""
    first_run: np.ndarray
    run_axis: np.ndarray
    run_low: np.ndarray
    run_high: np.ndarray
    answer: np.ndarray
    weight: np.ndarray


class Trail(NamedTuple):
    """Working memory: the open cells of each axis, then a frame for each choice that can be taken back."""

    low: np.ndarray
    high: np.ndarray
    point: np.ndarray
    link: np.ndarray
    cursor: np.ndarray
    old_axis: np.ndarray
    old_low: np.ndarray
    old_high: np.ndarray
    n_changed: np.ndarray
    distance: np.ndarray
    after: np.ndarray
    """The node to visit once a subtree is done: the next part of a blend, or -1."""
    share: np.ndarray
    lead: np.ndarray
    """Frames by answers: the most that each could still beat the row's answer by."""


@subroutine
def _open_all(space: Space, cases: Cases, trail: Trail, row: int) -> None:
    for axis in range(len(space.locked)):
        own, locked = cases.cell[row, axis], space.locked[axis]
        trail.low[axis] = own if locked else space.first_cell[axis]
        trail.high[axis] = own if locked else space.first_cell[axis + 1] - 1
        trail.point[axis] = KEEP


@inlined
def _nearest(space: Space, own: int, axis: int, low: int, high: int) -> int:
    """The point in a range of cells that is nearest to the row's own."""
    if low <= own <= high:
        return KEEP
    if low > high or space.point_from[low] > space.point_until[high]:
        return _NO_POINT
    first, last = space.point_from[low], space.point_until[high]
    if own == space.first_cell[axis + 1] - 1:
        return min(max(space.typical[axis], first), last)
    return first if own < low else last


@inlined
def _distance(space: Space, amount: float, axis: int, point: int) -> float:
    if point == KEEP:
        return 0.0
    distance = abs(space.point_amount[point] - amount) / space.spread[axis]
    return min(distance, _FARTHEST) if distance == distance else 1.0


@inlined
def _may_win(distance: float, support: float, best_distance: float, best_support: float) -> bool:
    return distance < best_distance + (_SAME_DISTANCE if support > best_support else -_SAME_DISTANCE)


@inlined
def _set_range(trail: Trail, axis: int, low: int, high: int, point: int) -> None:
    trail.low[axis], trail.high[axis], trail.point[axis] = low, high, point


@inlined
def _remember(trail: Trail, frame: int, axis: int) -> None:
    trail.old_axis[frame], trail.old_low[frame], trail.old_high[frame] = (
        axis,
        trail.low[axis],
        trail.high[axis],
    )


@inlined
def _restore(space: Space, cases: Cases, trail: Trail, row: int, frame: int) -> None:
    axis, low, high = trail.old_axis[frame], trail.old_low[frame], trail.old_high[frame]
    _set_range(trail, axis, low, high, _nearest(space, cases.cell[row, axis], axis, low, high))


@inlined
def _narrow(
    space: Space, cases: Cases, trail: Trail, row: int, frame: int, axis: int, low: int, high: int
) -> tuple[int, float]:
    """Keep an axis to a run of cells. Gives the columns changed, or -1 if impossible, and the distance."""
    low, high = max(low, trail.low[axis]), min(high, trail.high[axis])
    old, new = trail.point[axis], _nearest(space, cases.cell[row, axis], axis, low, high)
    if new == _NO_POINT:
        return -1, 0.0
    _set_range(trail, axis, low, high, new)
    if new == old:
        return trail.n_changed[frame], trail.distance[frame]
    amount = cases.amount[row, axis]
    farther = _distance(space, amount, axis, new) - _distance(space, amount, axis, old)
    return trail.n_changed[frame] + (old == KEEP), trail.distance[frame] + farther


@inlined
def _run_of(branches: Branches, node: int, cell: int) -> int:
    first, stop = branches.first_run[node], branches.first_run[node + 1]
    while stop - first > 1:
        middle = (first + stop) >> 1
        first, stop = (middle, stop) if branches.run_low[middle] <= cell else (first, middle)
    return first


@inlined
def _follow(branches: Branches, trail: Trail, node: int, run: int) -> int:
    """Take a run: the next test that the row meets, or -1 once it has ended everywhere."""
    first, width = branches.run_child[run], branches.run_width[run]
    for child in range(first, first + width):
        trail.share[child] = trail.share[node] * (branches.portion[child] if width > 1 else 1.0)
        trail.after[child] = child + 1 if child + 1 < first + width else trail.after[node]
    following = first
    while following >= 0 and (branches.axis[following] < 0 or trail.share[following] == 0):
        following = trail.after[following]
    return following


@inlined
def _may_differ(
    branches: Branches,
    trail: Trail,
    node: int,
    run: int,
    answer: int,
    hurdles: np.ndarray,
    row: int,
    into: int,
) -> bool:
    """Bound each rival's lead after taking a run. Once the row has ended everywhere, the bound is exact."""
    best, worst, first = branches.best_merit, branches.worst_merit, branches.run_child[run]
    hopeful = False
    for rival in range(best.shape[1]):
        lead = trail.lead[node, rival] - trail.share[node] * (best[node, rival] - worst[node, answer])
        for child in range(first, first + branches.run_width[run]):
            lead += trail.share[child] * (best[child, rival] - worst[child, answer])
        trail.lead[into, rival] = lead
        hopeful |= lead > hurdles[row, rival]
    return hopeful


@kernel
def search_tree(
    space: Space,
    cases: Cases,
    trail: Trail,
    branches: Branches,
    answers: np.ndarray,
    hurdles: np.ndarray,
    most_steps: int,
) -> None:
    """Find each row's change: the least that makes some rival's merit lead `answers` by more than its hurdle.

    A node is on the trail at most once, so it is its own frame. The frame after the last node is spare.
    """
    spare = len(branches.axis)
    for row in range(len(answers)):
        _open_all(space, cases, trail, row)
        for rival in range(hurdles.shape[1]):
            trail.lead[0, rival] = branches.best_merit[0, rival] - branches.worst_merit[0, answers[row]]
        best_distance, best_support = np.inf, 0.0
        n_steps, limit, was_limited = 0, 0, True
        while was_limited and best_distance == np.inf and n_steps < most_steps:
            limit, was_limited, node = limit + 1, False, 0
            trail.link[0], trail.cursor[0], trail.n_changed[0], trail.distance[0] = -1, -1, 0, 0.0
            trail.share[0], trail.after[0] = 1.0, -1
            _remember(trail, 0, branches.axis[0])
            while node >= 0 and n_steps < most_steps:
                n_steps += 1
                _restore(space, cases, trail, row, node)
                axis, turn = branches.axis[node], trail.cursor[node]
                trail.cursor[node] += 1
                run = _run_of(branches, node, cases.cell[row, axis])
                if turn >= 0:
                    place = branches.first_run[node] + turn
                    is_done = place == branches.first_run[node + 1]
                    if not is_done and trail.point[axis] == KEEP:
                        # Every other run changes one more column, so these can be ruled out together.
                        least = trail.distance[node] + np.isnan(space.spread[axis])
                        support = branches.run_weight[branches.heaviest_runs[place]]
                        is_done = space.locked[axis] or not _may_win(
                            least, support, best_distance, best_support
                        )
                        if not is_done and trail.n_changed[node] == limit:
                            is_done = was_limited = True
                    if is_done:
                        node = trail.link[node]
                        continue
                    if branches.heaviest_runs[place] == run:
                        continue
                    run = branches.heaviest_runs[place]
                count, distance = _narrow(
                    space, cases, trail, row, node, axis, branches.run_low[run], branches.run_high[run]
                )
                if count < 0 or not _may_win(distance, branches.run_weight[run], best_distance, best_support):
                    continue
                following = _follow(branches, trail, node, run)
                into = spare if following < 0 else following
                if not _may_differ(branches, trail, node, run, answers[row], hurdles, row, into):
                    continue
                if following >= 0:
                    trail.link[into], trail.cursor[into] = node, -1
                    trail.n_changed[into], trail.distance[into] = count, distance
                    _remember(trail, into, branches.axis[into])
                    node = into
                elif count:
                    best_distance, best_support = distance, branches.run_weight[run]
                    _record(cases, trail, row)
        cases.gave_up[row] = n_steps >= most_steps


@subroutine
def _record(cases: Cases, trail: Trail, row: int) -> None:
    for axis in range(len(trail.point)):
        cases.point[row, axis] = trail.point[axis]


@inlined
def _is_met(space: Space, cases: Cases, trail: Trail, clauses: Clauses, row: int, clause: int) -> bool:
    for run in range(clauses.first_run[clause], clauses.first_run[clause + 1]):
        axis = clauses.run_axis[run]
        point = trail.point[axis]
        cell = cases.cell[row, axis] if point == KEEP else space.point_cell[point]
        if clauses.run_low[run] <= cell <= clauses.run_high[run]:
            return True
    return False


@inlined
def _first_unmet(
    space: Space, cases: Cases, trail: Trail, clauses: Clauses, row: int, target: int, answer: float
) -> int:
    """The target rule must hold, and every earlier one that gives the row's answer must fail."""
    for clause in range(clauses.first_condition[target], clauses.first_condition[target + 1]):
        if not _is_met(space, cases, trail, clauses, row, clause):
            return clause
    n_conditions = clauses.first_condition[len(clauses.answer)]
    for rule in range(target):
        if clauses.answer[rule] == answer and not _is_met(
            space, cases, trail, clauses, row, n_conditions + rule
        ):
            return n_conditions + rule
    return -1


@kernel
def search_rules(
    space: Space, cases: Cases, trail: Trail, clauses: Clauses, answers: np.ndarray, most_steps: int
) -> None:
    """Find each row's change: aim at each rule with another answer, and mend one unmet clause at a time."""
    for row in range(len(answers)):
        _open_all(space, cases, trail, row)
        best_distance, best_support = np.inf, 0.0
        n_steps, limit, was_limited = 0, 0, True
        while was_limited and best_distance == np.inf and n_steps < most_steps:
            limit, was_limited = limit + 1, False
            for target in range(len(clauses.answer)):
                if clauses.answer[target] == answers[row]:
                    continue
                frame, count, distance, has_moved = -1, 0, 0.0, True
                while (has_moved or frame >= 0) and n_steps < most_steps:
                    n_steps += 1
                    if has_moved:
                        has_moved = False
                        clause = _first_unmet(space, cases, trail, clauses, row, target, answers[row])
                        if clause < 0:
                            best_distance, best_support = distance, clauses.weight[target]
                            _record(cases, trail, row)
                            continue
                        frame += 1
                        trail.cursor[frame], trail.link[frame] = (
                            clauses.first_run[clause],
                            clauses.first_run[clause + 1],
                        )
                        trail.n_changed[frame], trail.distance[frame] = count, distance
                    else:
                        _restore(space, cases, trail, row, frame)
                    run = trail.cursor[frame]
                    if run == trail.link[frame]:
                        frame -= 1
                        continue
                    trail.cursor[frame] += 1
                    axis = clauses.run_axis[run]
                    _remember(trail, frame, axis)
                    count, distance = _narrow(
                        space, cases, trail, row, frame, axis, clauses.run_low[run], clauses.run_high[run]
                    )
                    was_limited |= count > limit
                    has_moved = 0 < count <= limit and _may_win(
                        distance, clauses.weight[target], best_distance, best_support
                    )
        cases.gave_up[row] = n_steps >= most_steps
