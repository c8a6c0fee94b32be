"""Where the boxes and edges of a directed graph go: in layers, with every edge pointing down."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.optimize import isotonic_regression

from glasswood.models.networks.graph import Edge, Graph, children_of, edges_of, parents_first

_BOXES_A_LAYER = 6
_GAP = 18
_LANE = 9
"""Between two edges that pass through a layer."""
_SWEEPS = 8


@dataclass(frozen=True)
class Layout:
    """Points are the variables, and after them the places where edges pass through a layer."""

    x: np.ndarray
    """Of each point's centre."""
    layer: list[int]
    routes: dict[Edge, list[int]]
    width: float


def lay_out(graph: Graph, box_width: float) -> Layout:
    layer, routes = _layers(graph), {}
    for parent, child in edges_of(graph):
        between = range(layer[parent] + 1, layer[child])
        routes[parent, child] = [parent, *range(len(layer), len(layer) + len(between)), child]
        layer += between
    above, below = ([list[int]() for _ in layer] for _ in range(2))
    for upper, lower in (step for route in routes.values() for step in pairwise(route)):
        above[lower].append(upper)
        below[upper].append(lower)
    widths = np.where(np.arange(len(layer)) < len(graph), box_width + _GAP, _LANE)
    rows, x = [np.flatnonzero(np.equal(layer, at)) for at in range(max(layer) + 1)], np.zeros(len(layer))
    both = [up + down for up, down in zip(above, below, strict=True)]
    for guides in [above, below] * (_SWEEPS // 2) + [above, both, both]:
        for row in reversed(rows) if guides is below else rows:
            wanted = np.array([x[guides[point] or [point]].mean() for point in row.tolist()])
            _pack(x, row, wanted, widths)
    left, right = (x - widths / 2).min(), (x + widths / 2).max()
    return Layout(x - left, layer, routes, right - left)


def _pack(x: np.ndarray, row: np.ndarray, wanted: np.ndarray, widths: np.ndarray) -> None:
    """As near to the wanted places as the points can be without overlap."""
    order = np.lexsort((x[row], wanted))
    points = row[order]
    tight = np.cumsum(widths[points]) - widths[points] / 2
    x[points] = tight + isotonic_regression(wanted[order] - tight).x


def _layers(graph: Graph) -> list[int]:
    children, layer, filled = children_of(graph), [0] * len(graph), Counter[int]()
    order = parents_first(graph)
    linked = [at for at in order if graph[at] or children[at]]
    for variable in linked:
        layer[variable] = _with_room(max((layer[at] + 1 for at in graph[variable]), default=0), filled)
    # A variable with more edges below than above shortens them by sinking.
    for variable in reversed(linked):
        lowest = min((layer[at] - 1 for at in children[variable]), default=0)
        if len(children[variable]) > len(graph[variable]) and filled[lowest] < _BOXES_A_LAYER:
            filled.subtract([layer[variable]])
            layer[variable] = _with_room(lowest, filled)
    last = max(filled, default=-1) + 1
    for variable in sorted(set(order) - set(linked)):
        layer[variable] = _with_room(last, filled)
    return np.unique(layer, return_inverse=True)[1].tolist()


def _with_room(layer: int, filled: Counter[int]) -> int:
    while filled[layer] >= _BOXES_A_LAYER:
        layer += 1
    filled[layer] += 1
    return layer
