"""Lowers a tree that divides rows to a weighted sum, for a language without loops.

A row's share at a node is a product over the columns on the path: 1 or 0 where it has a value, and the
branches' fractions where it has a blank. So a path of any length shrinks to one factor a column.
"""

from dataclasses import dataclass, replace

import numpy as np

from glasswood.data.schema import Schema
from glasswood.export.form import Choice, Expression, Guard, Product, Sum, by_category, guard_of, is_blank
from glasswood.export.routing import stop_condition
from glasswood.models.conditions import Condition, both, branch_conditions
from glasswood.models.tree import BLEND, Tree

_Path = dict[int, tuple[Condition, float]]
"""By column: the merged condition, and the share that a blank keeps."""


@dataclass(frozen=True)
class _Term:
    guard: Guard
    factors: tuple[Expression, ...]
    node: int
    continues: bool
    """The node has a sum of its own."""


class Blend:
    def __init__(self, schema: Schema, tree: Tree, tiers: int) -> None:
        """Sums nest `tiers` deep, so that a row skips the subtrees that it does not reach."""
        self._schema, self._tree = schema, tree
        self._terms: dict[int, list[_Term]] = {}
        stride = -(-(len(tree.levels) - 1) // tiers)
        pending: list[tuple[int, int, _Path]] = [(0, 0, {})]
        while pending:
            start, node, path = pending.pop()
            if not tree.n_children[node]:
                self._add(start, node, path)
            elif node != start and tree.depth[node] % stride == 0:
                self._add(start, node, path, continues=True)
                pending.append((node, node, {}))
            else:
                if stop := stop_condition(tree, node):
                    self._add(start, node, self._longer(path, stop, 1.0))
                pending.extend((start, *way) for way in reversed(self._ways_down(node, path)))

    def of(self, per_node: np.ndarray) -> Expression:
        """The average of one number a node, over the nodes where a row ends, weighted by its shares."""
        numbers = per_node.tolist()
        sums: dict[int, Expression] = {}
        for start in sorted(self._terms, reverse=True):
            terms: list[Expression] = []
            for term in self._terms[start]:
                value = sums.pop(term.node) if term.continues else numbers[term.node]
                if value != 0:
                    weighted = Product((*term.factors, value)) if term.factors else value
                    terms.append(Choice(((term.guard, weighted),), 0.0))
            sums[start] = Sum(tuple(terms)) if terms else 0.0
        return sums[0]

    def _ways_down(self, node: int, path: _Path) -> list[tuple[int, _Path]]:
        tree, ways = self._tree, []
        for child, condition in zip(tree.children(node), branch_conditions(tree, node), strict=True):
            share = 1.0
            if tree.blank[node] == BLEND and tree.weight[child] > 0:
                condition, share = replace(condition, blank=True), tree.share_of_siblings[child]
            ways.append((child, self._longer(path, condition, float(share))))
        return ways

    def _longer(self, path: _Path, condition: Condition, share: float) -> _Path:
        condition = by_category(self._schema, condition)
        if condition.column in path:
            earlier, kept = path[condition.column]
            condition, share = both(earlier, condition), kept * share
        return path | {condition.column: (condition, share)}

    def _add(self, start: int, node: int, path: _Path, continues: bool = False) -> None:
        factors = tuple(
            Choice(((guard_of(self._schema, is_blank(column)), share),), 1.0)
            for column, (condition, share) in path.items()
            if condition.blank and share != 1
        )
        guard = guard_of(self._schema, *(condition for condition, _ in path.values()))
        self._terms.setdefault(start, []).append(_Term(guard, factors, node, continues))
