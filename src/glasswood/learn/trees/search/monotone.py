"""Monotonic constraints. Growth takes only thresholds that lean the right way; this settles the leaves."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from glasswood.data.origin import Origin, find_name
from glasswood.data.schema import Schema
from glasswood.errors import OptionError
from glasswood.models.conditions import Condition, OneOf, both
from glasswood.models.rules import tree_rules
from glasswood.models.tree import Tree


def directions_of(monotonic: Any, schema: Schema) -> np.ndarray:
    """1, -1 or 0 for each column: how the number, or the probability of the model's last class, may move."""
    directions = np.zeros(len(schema.columns), np.int8)
    if monotonic is None:
        return directions
    names = [column.name for column in schema.columns]
    if isinstance(monotonic, Mapping):
        given = {find_name(name, names, Origin()): way for name, way in monotonic.items()}
    elif np.shape(monotonic) == (len(names) + len(schema.ignored),):
        given = dict(enumerate(np.delete(monotonic, schema.ignored).tolist()))
    else:
        raise OptionError(
            "monotonic must be a dict of column and direction, or a direction for every column."
        )
    for index, way in given.items():
        if way not in (1, -1, 0):
            raise OptionError(f"The direction of {names[index]!r} must be 1, -1 or 0, not {way!r}.")
        column = schema.columns[index]
        if way and column.kind == "categorical":
            raise OptionError(
                f"{column.name!r} has categories with no order. Give it one with --type or kinds."
            )
        directions[index] = way
    classes = schema.target.classes
    if directions.any() and len(classes) > 2:
        raise OptionError(
            f"Monotonic constraints need two classes or a number; {schema.target.name!r} has more."
        )
    # Users count on the sorted order, whatever order a file declared.
    return -directions if len(classes) == 2 and np.argmax(classes) == 0 else directions


def made_monotone(tree: Tree, directions: np.ndarray) -> Tree:
    """The tree with the values of leaves that break a constraint pooled."""
    rules = tree_rules(tree)
    leaves = np.array([rule.node for rule in rules])
    below = _must_not_exceed(tree, {rule.node: rule.conditions for rule in rules}, directions)
    if not below:
        return tree
    lower, upper = np.array(below).T
    levels = _isotonic(tree.value[:, -1], tree.weight, lower, upper)
    value = tree.value.copy()
    value[leaves, -1] = levels[leaves]
    if value.shape[1] == 2:
        value[leaves, 0] = 1 - levels[leaves]
    return replace(tree, value=value)


def _must_not_exceed(
    tree: Tree, paths: dict[Any, tuple[Condition, ...]], directions: np.ndarray
) -> list[tuple[int, int]]:
    """Pairs of leaves that a row can pass between by changing one constrained column alone."""
    under: dict[int, list[int]] = {}
    pairs = []
    for node in range(tree.n_nodes - 1, -1, -1):
        sides = [under.pop(child) for child in tree.children(node)]
        under[node] = [leaf for side in sides for leaf in side] or [node]
        column = tree.column[node]
        if sides and directions[column] and tree.threshold[node] != np.inf:
            if tree.routes(node)[0].tolist() == [1]:
                # A boolean column's test may name true first.
                sides.reverse()
            for first in sides[0]:
                own = {condition.column: condition for condition in paths[first]}
                pairs += [
                    (first, second) if directions[column] > 0 else (second, first)
                    for second in sides[1]
                    if _can_pass(own, paths[second], column)
                ]
    return pairs


def _can_pass(first: dict[int, Condition], second: tuple[Condition, ...], column: int) -> bool:
    for condition in second:
        if condition.column == column:
            if _admits_no_value(condition) or _admits_no_value(first[column]):
                return False
        elif condition.column in first:
            shared = both(first[condition.column], condition)
            if _admits_no_value(shared) and not shared.blank:
                return False
    return True


def _admits_no_value(condition: Condition) -> bool:
    return isinstance(condition, OneOf) and not condition.negated and not condition.categories


def _isotonic(values: np.ndarray, weights: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Pool the worst pair out of order into its weighted mean, until `levels[lower] <= levels[upper]`."""
    pool, levels = np.arange(len(values)), values.copy()
    while (excess := levels[lower] - levels[upper]).max() > 0:
        worst = excess.argmax()
        members = (pool == pool[lower[worst]]) | (pool == pool[upper[worst]])
        pool[members] = pool[lower[worst]]
        levels[members] = np.average(values[members], weights=weights[members] + 1e-300)
    return levels
