"""If-then rules, and the rules that a tree amounts to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glasswood.data.schema import Label
from glasswood.models.conditions import Condition, Interval, branch_conditions, merged
from glasswood.models.model import Model
from glasswood.models.outcome import LabelOutcome, Outcome, describe, marks, support_text
from glasswood.models.tree import Tree
from glasswood.models.wording import condition_text, percent, visible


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


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ReadableRule(Rule):
    """A rule that knows its model, and so can speak in the user's terms."""

    model: Model
    total_weight: float

    @cached_property
    def outcome(self) -> Outcome:
        return describe(self.model, self.stats, self.value, self.weight, self.total_weight)

    @property
    def prediction(self) -> Label:
        return self.outcome.prediction

    @property
    def support(self) -> float:
        """The training rows that this rule decides, or their weight."""
        return self.outcome.support

    @property
    def confidence(self) -> float | None:
        """The share of those rows that it gets right. None in regression."""
        return self.outcome.confidence

    @property
    def conclusion(self) -> str:
        return f"{visible(self.model.schema.target.name)} = {self.outcome.prediction_text}"

    @property
    def spread(self) -> str:
        """What the conclusion leaves unsaid: for a set of several labels, each one's share of the rows."""
        labels = self.outcome.labels if isinstance(self.outcome, LabelOutcome) else ()
        return ", ".join(percent(one.share) for one in labels) if len(labels) > 1 else ""

    @property
    def evidence(self) -> str:
        return "; ".join([support_text(self.outcome), *marks(self.outcome)])

    @property
    def condition_texts(self) -> list[str]:
        return [condition_text(self.model.schema, condition) for condition in self.conditions]

    @property
    def text(self) -> str:
        """Such as `if outlook is sunny and humidity > 75 then play = no`."""
        if not self.conditions:
            return f"{'always' if self.number == 1 else 'otherwise'} {self.conclusion}"
        return f"if {' and '.join(self.condition_texts)} then {self.conclusion}"

    def __repr__(self) -> str:
        return f"Rule {self.number}: {self.text} ({self.evidence})"


class Rules(list[ReadableRule]):
    """A list that prints one rule a line."""

    def __repr__(self) -> str:
        return "\n".join(map(repr, self))


def readable(model: Model, rules: Sequence[Rule]) -> Rules:
    total = sum(rule.weight for rule in rules)
    return Rules(
        ReadableRule(
            r.number, r.conditions, r.stats, r.value, r.weight, r.node, model=model, total_weight=total
        )
        for r in rules
    )


def one_sided(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Intervals as their two bounds, which can be dropped or missed one at a time."""
    return tuple(
        part
        for test in conditions
        for part in (
            (replace(test, high=None), replace(test, low=None))
            if isinstance(test, Interval) and test.low is not None and test.high is not None
            else (test,)
        )
    )


def node_paths(tree: Tree) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """Every node in reading order, with the merged conditions that lead to it."""
    pending: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while pending:
        node, path = pending.pop()
        yield node, path
        if tree.n_children[node]:
            edges = zip(tree.children(node), branch_conditions(tree, node), strict=True)
            pending.extend(reversed([(child, merged((*path, edge))) for child, edge in edges]))


def tree_rules(tree: Tree) -> list[Rule]:
    """One rule a leaf, in reading order, with no column twice."""
    leaves = ((node, path) for node, path in node_paths(tree) if not tree.n_children[node])
    return [
        Rule(number, path, tree.stats[node], tree.value[node], float(tree.weight[node]), node)
        for number, (node, path) in enumerate(leaves, 1)
    ]
