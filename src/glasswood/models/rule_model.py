"""A model that is an ordered list of rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glasswood.data.table import Table
from glasswood.models.model import Model, Size
from glasswood.models.rules import Rule, Rules, readable


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RuleModel(Model):
    """The first rule whose conditions all hold decides. The last rule has none."""

    family = "rules"

    ordered_rules: tuple[Rule, ...]

    @property
    def n_rules(self) -> int:
        return len(self.ordered_rules)

    @cached_property
    def used_columns(self) -> list[int]:
        return sorted({condition.column for rule in self.ordered_rules for condition in rule.conditions})

    @cached_property
    def rule_values(self) -> np.ndarray:
        return np.array([rule.value for rule in self.ordered_rules])

    def first_matches(self, table: Table) -> np.ndarray:
        """The position of the rule that decides each row."""
        keys = {column: table.column(column) for column in self.used_columns}
        matches = np.full(table.n_rows, -1)
        undecided = np.arange(table.n_rows)
        for position, rule in enumerate(self.ordered_rules):
            rows = undecided = undecided[matches[undecided] < 0]
            for condition in rule.conditions:
                rows = rows[condition.holds(keys[condition.column][rows])]
            matches[rows] = position
        return matches

    def values(self, table: Table, n_jobs: int | None = None) -> np.ndarray:
        return self.rule_values[self.first_matches(table)]

    @property
    def size(self) -> Size:
        return Size.of(self.n_rules, "rule")

    @property
    def title(self) -> str:
        return f"Rules: {self.size}, simplified from a tree"

    def text(self, most_lines: int | None = None) -> str:
        from glasswood.models.outline import tree_text

        return tree_text(self, most_lines)

    def rules(self) -> Rules:
        return readable(self, self.ordered_rules)

    def __repr__(self) -> str:
        return f"<rule list for {self.schema.target.name!r}: {self.n_rules} rules>"
