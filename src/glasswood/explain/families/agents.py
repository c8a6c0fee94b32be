"""Why an agent's tree takes an action, with the rule's agreement with the table as the evidence."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from glasswood.data.table import Table
from glasswood.explain.columns import columns_by_rule
from glasswood.explain.explanation import Explanation, explain_by_rule
from glasswood.explain.prose import change_lines, reason_lines
from glasswood.models.agents.agent import Agent
from glasswood.models.rules import ReadableRule
from glasswood.models.wording import label_text


@dataclass(frozen=True, repr=False)
class PolicyExplanation(Explanation):
    policy_rule: ReadableRule | None
    """None for a row that met no single rule."""

    def to_dict(self) -> dict[str, Any]:
        rule = self.policy_rule
        figures = {"support": rule and rule.support, "confidence": rule and rule.confidence}
        return super().to_dict() | figures | {"interval": [None, None], "thin": False}

    def __repr__(self) -> str:
        then = f"action = {label_text(self.change.prediction)}" if self.change else ""
        sections = (
            [f"action = {self.outcome.prediction_text}"],
            reason_lines(self),
            ["Evidence", f"  By the table, this rule has {self.policy_rule.evidence}."]
            if self.policy_rule
            else [],
            change_lines(self, "action", then),
        )
        return "\n\n".join(filter(None, map("\n".join, sections)))


def explain(agent: Agent, table: Table, locked: str | Iterable[str] = ()) -> PolicyExplanation:
    general = explain_by_rule(agent, table, locked)
    rule = agent.rules()[general.rule - 1] if general.rule else None
    return PolicyExplanation(**vars(general), policy_rule=rule)


def reason_columns(agent: Agent, table: Table, locked: str | Iterable[str] = ()) -> pl.DataFrame:
    rules, frame = agent.rules(), columns_by_rule(agent, table, locked)
    place = frame.get_column("rule") - 1
    return frame.drop("interval_low", "interval_high").with_columns(
        support=pl.Series([rule.support for rule in rules], dtype=pl.Float64).gather(place),
        confidence=pl.Series([rule.confidence for rule in rules], dtype=pl.Float64).gather(place),
    )
