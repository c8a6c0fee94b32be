"""Small random trees and rule lists with every kind of column, test and fallback, and all of their rows."""

from dataclasses import replace
from itertools import product

import numpy as np

from glasswood.data.schema import MICROSECONDS_A_DAY, UNSEEN, Column, Schema, Target, wide_keys
from glasswood.data.table import Table
from glasswood.models.conditions import Interval, OneOf
from glasswood.models.results import Scale, Training
from glasswood.models.rule_model import RuleModel
from glasswood.models.rules import Rule
from glasswood.models.tree import BLEND, STOP, Tree
from glasswood.models.tree_model import TreeModel

STEPS = np.arange(5)
KINDS = {
    "count": (Column("count", "numeric"), STEPS.astype(float), Scale(0, 2.0, 1.7, 0)),
    "tenths": (Column("tenths", "numeric", has_blanks=True), (STEPS + 1) / 10, Scale(0, 0.3, 0.23, 1)),
    "day": (
        Column("day", "date"),
        (19_000.0 + STEPS) * MICROSECONDS_A_DAY,
        Scale(0, 19_002.0 * MICROSECONDS_A_DAY, 3.1 * MICROSECONDS_A_DAY),
    ),
    "serial": (
        Column("serial", "numeric", wide=True),
        wide_keys(2**53 - 5 + STEPS),
        Scale(0, 2.0**53 - 3, 0.9, 0),
    ),
    "size": (Column("size", "ordered", ("S", "M", "L", "XL")), np.arange(4.0), None),
    "colour": (Column("colour", "categorical", ("red", "green", "blue", "grey")), np.arange(4.0), None),
    "member": (Column("member", "boolean", ("false", "true"), has_blanks=True), np.arange(2.0), None),
}
"""A column, the keys of all its values, and its scale."""


def keys_of(column):
    return KINDS[column.name][1]


def table_of(schema, rows):
    return Table(schema, np.array(rows, float).reshape(-1, len(schema.columns)), len(rows))


def every_row(schema):
    """Blanks and unseen categories included."""
    domains = [[*keys_of(column), np.nan, *[UNSEEN] * column.is_unordered] for column in schema.columns]
    return table_of(schema, list(product(*domains)))


def _setting(rng):
    names = rng.choice(list(KINDS), rng.integers(2, 5), replace=False)
    n_classes = int(rng.choice([0, 2, 2, 3]))
    target = (
        Target("y", "classification", ("a", "b", "c")[:n_classes]) if n_classes else Target("y", "regression")
    )
    scales = [(index, KINDS[name][2]) for index, name in enumerate(names)]
    recorded = tuple(Scale(index, s.centre, s.spread, s.decimals) for index, s in scales if s)
    costs = None
    if n_classes and rng.random() < 0.4:
        costs = rng.integers(1, 5, (n_classes, n_classes)) * (1 - np.eye(n_classes))
    schema = Schema(tuple(KINDS[name][0] for name in names), target)
    return {"schema": schema, "training": Training("tree", 1, scales=recorded), "costs": costs}


def _sums(rng, n_rows, target):
    """Class weights, or a weight and a sum of numbers. They are small, so that ties are common."""
    if target.is_classification:
        return rng.integers(0, 4, (n_rows, len(target.classes))).astype(float)
    weights = rng.integers(0, 4, n_rows)
    return np.column_stack([weights, weights * rng.integers(-2, 3, n_rows)]).astype(float)


def _figures(sums, target):
    """Stats, values and weights."""
    if target.is_classification:
        return sums, (sums + 0.5) / (sums + 0.5).sum(axis=1, keepdims=True), sums.sum(axis=1)
    means = sums[:, 1] / sums[:, 0].clip(1)
    return np.column_stack([sums[:, 0], means, np.ones(len(sums))]), means[:, None], sums[:, 0]


def _test(rng, column):
    """The number of branches, threshold, blank's branch, other's branch and routes."""
    if rng.random() < 0.08:
        return 2, np.inf, 1, STOP, {}
    if not column.is_unordered:
        return 2, rng.choice(keys_of(column)[:-1]), rng.choice([0, 1, STOP, BLEND, BLEND]), STOP, {}
    listed = np.sort(
        rng.choice(len(column.categories), rng.integers(2, len(column.categories) + 1), replace=False)
    )
    n_branches = rng.integers(2, len(listed) + 1)
    routes = dict(zip(listed, rng.permutation(np.arange(len(listed)) % n_branches), strict=True))
    return n_branches, np.nan, rng.choice([0, 1, STOP, BLEND, BLEND]), rng.choice([0, 1, STOP]), routes


def tree_of(tests, columns):
    """A tree with no figures yet, from a `_test` and a column for each node in breadth-first order."""
    n_children, threshold, blank, other, routes = zip(*tests, strict=True)
    zeros = np.zeros(len(tests))
    return Tree(
        n_children=np.array(n_children, np.int32),
        column=np.array(columns, np.int32),
        threshold=np.array(threshold, float),
        blank=np.array(blank, np.int32),
        other=np.array(other, np.int32),
        n_routes=np.array([len(own) for own in routes], np.int32),
        route_category=np.array([category for own in routes for category in own], np.int32),
        route_branch=np.array([branch for own in routes for branch in own.values()], np.int32),
        stats=zeros,
        value=zeros,
        weight=zeros,
        gain=zeros,
    )


LEAF = (0, np.nan, STOP, STOP, {})


def with_figures(tree, leaf_sums, target):
    stats, value, weight = _figures(tree.summed_upward(leaf_sums * (tree.n_children == 0)[:, None]), target)
    return replace(tree, stats=stats, value=value, weight=weight)


def random_tree(seed):
    rng = np.random.default_rng(seed)
    setting = _setting(rng)
    schema, tests, columns, n_nodes, most = setting["schema"], [], [], 1, rng.integers(1, 30)
    while len(tests) < n_nodes:
        splits = n_nodes < most and (len(tests) == n_nodes - 1 or rng.random() < 0.7)
        columns.append(rng.integers(len(schema.columns)) if splits else -1)
        tests.append(_test(rng, schema.columns[columns[-1]]) if splits else LEAF)
        n_nodes += tests[-1][0]
    tree, sums = tree_of(tests, columns), _sums(rng, n_nodes, schema.target)
    # No learner splits a node that has no rows.
    sums[np.append(0, tree.first_child[tree.n_children > 0]), 0] += 1
    return TreeModel(**setting, tree=with_figures(tree, sums, schema.target))


def _condition(rng, index, column):
    blank = bool(rng.random() < 0.3)
    if rng.random() < 0.08:
        return OneOf(index, frozenset(), not blank, blank)
    if column.is_unordered:
        listed = rng.choice(len(column.categories), rng.integers(1, len(column.categories)), replace=False)
        return OneOf(index, frozenset(listed.tolist()), bool(rng.random() < 0.4), blank)
    low, high = np.sort(rng.choice(keys_of(column)[:-1], 2, replace=False)).tolist()
    return Interval(index, *[(low, high), (None, high), (low, None)][rng.integers(3)], blank)


def random_rules(seed):
    rng = np.random.default_rng(seed)
    setting = _setting(rng)
    columns, target, n_rules = setting["schema"].columns, setting["schema"].target, rng.integers(1, 9)
    sums = _sums(rng, n_rules, target)
    sums[0, 0] += 1
    rules = []
    for number, figures in enumerate(zip(*_figures(sums, target), strict=True), 1):
        tested = rng.choice(len(columns), rng.integers(1, len(columns) + 1), replace=False).tolist()
        conditions = tuple(_condition(rng, index, columns[index]) for index in tested if number < n_rules)
        rules.append(Rule(number, conditions, *figures))
    return RuleModel(**setting, ordered_rules=tuple(rules))


def chain(depth):
    """One column, cut at each whole number in turn, with classes that alternate."""
    tests, columns = [(2, 0.0, 0, STOP, {})], [0]
    for level in range(1, depth + 1):
        tests += [LEAF, (2, float(level), 0, STOP, {}) if level < depth else LEAF]
        columns += [-1, 0 if level < depth else -1]
    schema = Schema((Column("x", "numeric"),), Target("y", "classification", ("even", "odd")))
    sums = np.eye(2)[np.arange(len(tests)) // 2 % 2]
    tree = with_figures(tree_of(tests, columns), sums, schema.target)
    return TreeModel(schema=schema, training=Training("tree", depth + 1), tree=tree)
