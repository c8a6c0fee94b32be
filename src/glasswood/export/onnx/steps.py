"""The choices as a table of two-way steps, and the loop that takes all rows through it together."""

import math
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from glasswood.export.form import Check, Choice, Divide, Expression, Node
from glasswood.export.inputs import Input
from glasswood.export.onnx.columns import BLANK, cells, is_integer
from glasswood.export.onnx.graph import Graph, tensor
from glasswood.export.routing import Routing

_LARGEST = np.iinfo(np.int64).max


@dataclass
class _Step:
    """Goes on to a step or, as ~node, to an end. It is a hit if a value exceeds a bound or is listed."""

    on_hit: int
    on_miss: int
    on_blank: int
    float_column: int = 0
    integer_column: int = 0
    """Column 0 of either kind is all zeros."""
    float_bound: float = math.inf
    integer_bound: int = _LARGEST
    is_listing: int = 0
    share: float = 1.0
    fork: int = 0
    """A step that the row also takes, unless 0."""
    keeps_rule: int = 1


class Walkers(NamedTuple):
    """Vectors with an item for each part of a row."""

    row: str
    place: str
    share: str
    keeps_rule: str


_TYPES = (np.int64, np.int64, np.float64, np.int64)


class Steps:
    def __init__(self, routing: Routing, inputs: dict[int, Input]) -> None:
        self._inputs = inputs
        self._places = {
            index: place
            for integers in (False, True)
            for place, index in enumerate((i for i in inputs if is_integer(inputs[i]) == integers), 1)
        }
        self._steps = [_Step(0, 0, 0)]
        self._listed: list[tuple[int, int]] = []
        self._tested: dict[int, set[int]] = {index: set() for index in inputs}
        self._starts: dict[int, int] = {}
        for node in reversed(routing.steps):
            self._starts[node] = self._lowered(routing.steps[node])
        self._steps[0] = _Step(*[self._starts[0]] * 3)

    def _add(self, step: _Step) -> int:
        self._steps.append(step)
        return len(self._steps) - 1

    def _lowered(self, expression: Expression) -> int:
        if isinstance(expression, Node):
            return self._starts.get(expression.index, ~expression.index)
        following = 0
        if isinstance(expression, Divide):
            for child, share in expression.shares:
                place = self._lowered(Node(child))
                following = self._add(_Step(place, place, place, share=share, fork=following, keeps_rule=0))
            return following
        assert isinstance(expression, Choice)
        following = self._lowered(expression.otherwise)
        for guard, result in reversed(expression.cases):
            place = self._lowered(result)
            for check in reversed(guard):
                place = self._add_check(check, place, following)
            following = place
        return following

    def _add_check(self, check: Check, passed: int, failed: int) -> int:
        hit, miss = (passed, failed) if check.operator in (">", "in") else (failed, passed)
        step = _Step(hit, miss, passed if check.blank else failed)
        if not is_integer(self._inputs[check.column]):
            step.float_column = self._places[check.column]
            step.float_bound = float(check.bound) if check.has_bound else math.inf
            return self._add(step)
        step.integer_column = self._places[check.column]
        if check.has_bound:
            step.integer_bound = int(max(check.bound, BLANK))
        step.is_listing = int(bool(check.categories))
        self._tested[check.column] |= check.categories
        self._listed += [(len(self._steps), category + 1) for category in check.categories]
        return self._add(step)

    def walk(self, graph: Graph, n_rows: str) -> Walkers:
        """Where the rows end. `n_rows` is a shape, and the resulting `place` is a node."""
        columns = {False: [graph.filled(n_rows, 0.0)], True: [graph.filled(n_rows, 0)]}
        for index, source in self._inputs.items():
            columns[is_integer(source)].append(cells(graph, source, self._tested[index]))
        floats, integers = (graph("Concat", *columns[kind], axis=0) for kind in (False, True))
        rows = graph("Range", 0, graph("Squeeze", n_rows), 1)
        starting = Walkers(rows, *(graph.filled(n_rows, value) for value in (0, 1.0, 1)))

        body = Graph(graph.names)
        turn, going, *carried = (next(graph.names) for _ in range(2 + 2 * len(_TYPES)))
        moved = self._moved(body, Walkers(*carried[: len(_TYPES)]), floats, integers, n_rows)
        has_ended = body("Less", moved.place, 0)
        goes_on = body("Not", has_ended)
        walking = [body("Compress", part, goes_on, axis=0) for part in moved]
        ended = [
            body("Concat", earlier, body("Compress", part, has_ended, axis=0), axis=0)
            for earlier, part in zip(carried[len(_TYPES) :], moved, strict=True)
        ]
        any_left = body("Greater", body("Size", walking[0]), 0)
        before, after = (
            [tensor(name, dtype, [None]) for name, dtype in zip(names, 2 * _TYPES, strict=True)]
            for names in (carried, walking + ended)
        )
        loop = body.finished(
            "step",
            [tensor(turn, np.int64, []), tensor(going, bool, []), *before],
            [tensor(any_left, bool, []), *after],
        )
        nothing = (np.zeros(0, dtype) for dtype in _TYPES)
        results = graph.many("Loop", len(carried), "", True, *starting, *nothing, body=loop)
        arrived = Walkers(*results[len(_TYPES) :])
        return arrived._replace(place=graph("Sub", -1, arrived.place))

    def _moved(self, graph: Graph, walkers: Walkers, floats: str, integers: str, n_rows: str) -> Walkers:
        """Every walker one step on, followed by those that forked off."""
        step = {
            field.name: graph("Gather", [getattr(step, field.name) for step in self._steps], walkers.place)
            for field in fields(_Step)
        }
        real, whole = (
            graph("Gather", matrix, graph("Add", graph("Mul", step[column], n_rows), walkers.row))
            for matrix, column in ((floats, "float_column"), (integers, "integer_column"))
        )
        hit = graph(
            "Or", graph("Greater", real, step["float_bound"]), graph("Greater", whole, step["integer_bound"])
        )
        is_blank_integer = graph("Equal", whole, BLANK)
        if self._listed:
            places, codes = np.array(self._listed).T
            code = graph("Where", is_blank_integer, 0, graph("Mul", whole, step["is_listing"]))
            pair = graph("Add", graph("Mul", code, len(self._steps)), walkers.place)
            listed = graph.look_up(pair, codes * len(self._steps) + places, np.ones_like(codes))
            hit = graph("Or", hit, graph.cast(listed, bool))
        blank = graph("Or", graph("IsNaN", real), is_blank_integer)
        place = graph("Where", blank, step["on_blank"], graph("Where", hit, step["on_hit"], step["on_miss"]))
        keeps_rule = graph("Mul", walkers.keeps_rule, step["keeps_rule"])
        stayed = Walkers(walkers.row, place, graph("Mul", walkers.share, step["share"]), keeps_rule)
        forks = graph.cast(step["fork"], bool)
        forked = (graph("Compress", part, forks, axis=0) for part in walkers._replace(place=step["fork"]))
        return Walkers(*(graph("Concat", *pair, axis=0) for pair in zip(stayed, forked, strict=True)))
