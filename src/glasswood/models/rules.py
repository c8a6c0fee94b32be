"""If-then rules, and the rules that a tree amounts to."""

from dataclasses import dataclass

import numpy as np

from glasswood.models.conditions import Condition, branch_conditions, merged
from glasswood.models.tree import Tree


@dataclass(frozen=True, eq=False)
class Rule:
    """`stats`, `value` and `weight` mean what they do on a node of a `Tree`."""

    number: int
    conditions: tuple[Condition, ...]
    stats: np.ndarray
    value: np.ndarray
    weight: float
    node: int | None = None
    """The leaf, where the rule comes from a tree."""


def tree_rules(tree: Tree) -> list[Rule]:
    """One rule a leaf, in reading order, with no column twice."""
    rules: list[Rule] = []
    pending: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while pending:
        node, path = pending.pop()
        if tree.n_children[node]:
            edges = zip(tree.children(node), branch_conditions(tree, node), strict=True)
            pending.extend(reversed([(child, merged((*path, edge))) for child, edge in edges]))
        else:
            weight = float(tree.weight[node])
            rules.append(Rule(len(rules) + 1, path, tree.stats[node], tree.value[node], weight, node))
    return rules
