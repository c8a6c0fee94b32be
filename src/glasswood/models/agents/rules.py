"""The rules of an agent's tree. States were weighted to grow it, so its counts of rows are no evidence."""

from dataclasses import dataclass

import numpy as np

from glasswood.data.origin import counted
from glasswood.data.table import Table
from glasswood.models.rules import ReadableRule, Rules
from glasswood.models.tree_model import TreeModel


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PolicyRule(ReadableRule):
    n_states: int
    """The known states that it decides, of those in which the action matters."""
    n_best: int
    """Those of them in which the table knows no better action."""

    @property
    def support(self) -> float:
        return self.n_states

    @property
    def confidence(self) -> float | None:
        return self.n_best / self.n_states if self.n_states else None

    @property
    def evidence(self) -> str:
        if not self.n_states:
            return "no known state with a choice"
        return f"a best action in {self.n_best:,} of {counted(self.n_states, 'state')}"


def best_of(q: np.ndarray, utilities: np.ndarray) -> np.ndarray:
    """Whether each action is as good as any in its state, to within rounding."""
    q = np.nan_to_num(q, nan=-np.inf)
    return q >= q.max(axis=1, keepdims=True) - 1e-9 * np.abs(utilities).max()


def policy_rules(model: TreeModel, rules: Rules, states: Table, is_best: np.ndarray) -> Rules:
    rows, leaves, _ = model.walker.arrivals(states)
    has_choice, agrees = ~is_best[rows].all(axis=1), is_best[rows, model.node_decisions[leaves]]
    n_states, n_best = (
        np.bincount(leaves[which], minlength=model.n_nodes).tolist()
        for which in (has_choice, has_choice & agrees)
    )
    return Rules(
        PolicyRule(**vars(rule), n_states=n_states[rule.node or 0], n_best=n_best[rule.node or 0])
        for rule in rules
    )
