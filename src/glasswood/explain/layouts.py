"""A tree or a rule list, laid out for the search."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from glasswood.explain.axes import Axis
from glasswood.explain.search import Branches, Clauses, Space, Trail
from glasswood.models.rule_model import RuleModel
from glasswood.models.scales import amounts
from glasswood.models.tree import BLEND, STOP, Tree

Run = tuple[int, int, int]
"""The first and last of some neighbouring cells, and what they have in common."""


def space_of(axes: Sequence[Axis]) -> Space:
    first_cell = np.cumsum([0, *(axis.blank_cell + 1 for axis in axes)])
    first_point = np.cumsum([0, *(len(axis.points) for axis in axes)])
    point_cell = np.concatenate(
        [axis.cells(axis.points) + first for axis, first in zip(axes, first_cell, strict=False)]
    )
    cells = np.arange(first_cell[-1])
    return Space(
        first_cell=first_cell,
        locked=np.zeros(len(axes), bool),
        spread=np.array([axis.spread for axis in axes], float),
        typical=first_point[:-1] + [axis.typical for axis in axes],
        point_from=np.searchsorted(point_cell, cells),
        point_until=np.searchsorted(point_cell, cells, "right") - 1,
        point_cell=point_cell,
        point_amount=np.concatenate([amounts(axis.column, axis.points) for axis in axes]),
    )


def empty_trail(n_axes: int, n_frames: int, n_answers: int) -> Trail:
    by_axis = ("low", "high", "point")
    arrays = {
        name: np.zeros(
            n_axes if name in by_axis else n_frames, float if name in ("distance", "share") else np.int64
        )
        for name in Trail._fields
    }
    return Trail(**arrays | {"lead": np.zeros((n_frames, n_answers))})


def _node_runs(tree: Tree, node: int, axis: Axis) -> list[Run]:
    """A node's test as runs of cells, each with its branch."""
    threshold, last = tree.threshold[node], axis.blank_cell - 1
    if np.isnan(threshold):
        categories, branches = tree.routes(node)
        other = int(tree.other[node])
        starts = {0: other}
        for cell, branch in zip(axis.cells(categories).tolist(), branches.tolist(), strict=True):
            starts[cell], starts[cell + 1] = branch, other
    else:
        starts = {0: 0, int(np.searchsorted(axis.samples[:-1], threshold, "right")): 1}
    turns = [next(same) for _, same in groupby((s for s in starts.items() if s[0] <= last), itemgetter(1))]
    turns.append((axis.blank_cell, int(tree.blank[node])))
    stops = [*(cell for cell, _ in turns[1:]), axis.blank_cell + 1]
    return [(cell, stop - 1, branch) for (cell, branch), stop in zip(turns, stops, strict=True)]


def branches_of(tree: Tree, axes: Sequence[Axis], space: Space, merit: np.ndarray) -> Branches:
    """`merit` has a row a node: how good each answer is there, in terms that a blend averages."""
    place_of = {axis.index: place for place, axis in enumerate(axes)}
    node_axis = np.array([place_of.get(column, -1) for column in tree.column.tolist()])
    node, low, high, branch = np.array(
        [
            (inner, *run)
            for inner in np.flatnonzero(tree.n_children).tolist()
            for run in _node_runs(tree, inner, axes[node_axis[inner]])
        ]
    ).T
    stops = np.unique(node[branch == STOP])
    child = np.where(
        branch == STOP, tree.n_nodes + np.searchsorted(stops, node), tree.first_child[node] + branch.clip(0)
    )
    run_weight = tree.weight[np.where(branch < 0, node, child)].astype(float)
    is_end = tree.n_children == 0
    is_end[stops] = True
    best, worst = (np.where(is_end[:, None], merit, start) for start in (-np.inf, np.inf))
    for level in tree.levels[:0:-1]:
        np.maximum.at(best, tree.parent[level], best[level].copy())
        np.minimum.at(worst, tree.parent[level], worst[level].copy())
    above = tree.weight[tree.parent]
    return Branches(
        axis=np.append(node_axis, np.full(len(stops), -1)),
        first_run=np.searchsorted(node, np.arange(tree.n_nodes + 1)),
        run_low=low + space.first_cell[node_axis[node]],
        run_high=high + space.first_cell[node_axis[node]],
        run_child=child,
        run_width=np.where(branch == BLEND, tree.n_children[node], 1).astype(np.int64),
        run_weight=run_weight,
        heaviest_runs=np.lexsort((-run_weight, node)),
        portion=np.divide(tree.weight, above, out=np.zeros(tree.n_nodes), where=above > 0),
        best_merit=np.concatenate([best, merit[stops]]),
        worst_merit=np.concatenate([worst, merit[stops]]),
    )


def _runs_where(passes: np.ndarray, first_cell: int, place: int) -> list[Run]:
    """The runs of the marked cells, each with its axis. The blank stands alone."""
    turns = np.flatnonzero(np.diff(passes[:-1], prepend=False, append=False)) + first_cell
    blank = first_cell + len(passes) - 1
    runs = [(start, stop - 1, place) for start, stop in turns.reshape(-1, 2).tolist()]
    return runs + [(blank, blank, place)] * bool(passes[-1])


def clauses_of(model: RuleModel, axes: Sequence[Axis], space: Space) -> Clauses:
    place_of = {axis.index: place for place, axis in enumerate(axes)}
    holding: list[list[Run]] = []
    failing: list[list[Run]] = []
    for rule in model.ordered_rules:
        failing.append([])
        for condition in rule.conditions:
            place = place_of[condition.column]
            passes = condition.holds(axes[place].samples)
            holding.append(_runs_where(passes, space.first_cell[place], place))
            failing[-1] += _runs_where(~passes, space.first_cell[place], place)
    clauses = holding + failing
    low, high, axis = np.array([run for clause in clauses for run in clause], np.int64).T.copy()
    return Clauses(
        first_condition=np.cumsum([0, *(len(rule.conditions) for rule in model.ordered_rules)]),
        first_run=np.cumsum([0, *map(len, clauses)]),
        run_axis=axis,
        run_low=low,
        run_high=high,
        answer=model.decide(model.rule_values).astype(float),
        weight=np.array([rule.weight for rule in model.ordered_rules], float),
    )
