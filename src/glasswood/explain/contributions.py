"""How far each column moves a row's answer from the answer for all rows.

In a tree, each test is credited with the difference between the node below it and its own (Saabas's method).
A rule list is read as a chain of tests. Meeting a rule moves the answer from the average of the remaining
rules to its own, and its columns share that equally; missing it moves the answer to the average of the rules
after it, and the columns that missed share that.
"""

from typing import NamedTuple

import numpy as np

from glasswood.data.table import Table
from glasswood.explain.ends import Ends, Explainable
from glasswood.models.rule_model import RuleModel
from glasswood.models.tree import Tree


class Contributions(NamedTuple):
    """Of the predicted number, or of the decided class's probability."""

    base: np.ndarray
    by_column: np.ndarray
    """Used columns by rows. With `base` they sum to each row's answer."""
    tested: np.ndarray
    """Whether the row met a test of the column."""


def contributions(model: Explainable, table: Table, ends: Ends, values: np.ndarray) -> Contributions:
    is_class = model.schema.target.is_classification
    answers = model.decide(values) if is_class else np.zeros(len(values), np.intp)
    if isinstance(model, RuleModel):
        return _of_rules(model, table, ends.end, answers)
    return tree_contributions(model.tree, ends, answers)


def tree_contributions(tree: Tree, ends: Ends, answers: np.ndarray) -> Contributions:
    n_answers, n_used = tree.value.shape[1], len(tree.used_columns)
    pairs, pair_of = np.unique(ends.end * n_answers + answers[ends.row], return_inverse=True)
    node, answer = np.divmod(pairs, n_answers)
    place = np.searchsorted(tree.used_columns, tree.column)
    moved, met = np.zeros((n_used, len(pairs))), np.zeros((n_used, len(pairs)), bool)
    stopped = np.flatnonzero(tree.n_children[node])
    met[place[node[stopped]], stopped] = True
    climbing = np.flatnonzero(node)
    while len(climbing):
        below, above = node[climbing], tree.parent[node[climbing]]
        moved[place[above], climbing] += (
            tree.value[below, answer[climbing]] - tree.value[above, answer[climbing]]
        )
        met[place[above], climbing] = True
        node[climbing] = above
        climbing = climbing[above > 0]
    by_column, tested = np.zeros((n_used, len(answers))), np.zeros((n_used, len(answers)), bool)
    for used in range(n_used):
        by_column[used] = np.bincount(ends.row, moved[used][pair_of] * ends.share, len(answers))
        tested[used, ends.row[met[used][pair_of]]] = True
    return Contributions(tree.value[0, answers], by_column, tested)


def _of_rules(model: RuleModel, table: Table, matches: np.ndarray, answers: np.ndarray) -> Contributions:
    remaining = _remaining_values(model)
    place_of = {column: place for place, column in enumerate(model.used_columns)}
    keys = [table.column(column) for column in model.used_columns]
    by_column, tested = np.zeros((len(keys), len(answers))), np.zeros((len(keys), len(answers)), bool)
    rows = np.arange(len(answers))
    for position, rule in enumerate(model.ordered_rules[:-1]):
        rows = rows[matches[rows] >= position]
        places = [place_of[condition.column] for condition in rule.conditions]
        meets, answer = matches[rows] == position, answers[rows]
        credited = [
            meets | ~test.holds(keys[at][rows]) for test, at in zip(rule.conditions, places, strict=True)
        ]
        move = (
            np.where(meets, rule.value[answer], remaining[position + 1, answer]) - remaining[position, answer]
        )
        part = move / np.maximum(1, sum(credited))
        for place, is_credited in zip(places, credited, strict=True):
            by_column[place][rows] += part * is_credited
            tested[place][rows] |= is_credited
    return Contributions(remaining[0, answers], by_column, tested)


def _remaining_values(model: RuleModel) -> np.ndarray:
    """For each rule, the average value of it and the later ones, by their training weight."""
    remaining, later_weight = model.rule_values.copy(), 0.0
    for position in reversed(range(model.n_rules)):
        weight = model.ordered_rules[position].weight
        later_weight += weight
        if position + 1 < model.n_rules and model.ordered_rules[position].conditions:
            part = weight / later_weight if later_weight else 0.0
            remaining[position] = part * remaining[position] + (1 - part) * remaining[position + 1]
    return remaining
