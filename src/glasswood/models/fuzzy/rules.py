"""Fuzzy rules: the crisp types, with conditions that hold by degrees and a truth level."""

from dataclasses import dataclass

from glasswood.models.fuzzy.conditions import Is
from glasswood.models.fuzzy.wording import conditions_text, degree_text
from glasswood.models.model import decide
from glasswood.models.outcome import marks, rows_text
from glasswood.models.rules import ReadableRule, Rule


@dataclass(frozen=True, eq=False)
class FuzzyRule(Rule):
    """`weight` sums the training rows' degrees in the rule, and `stats` the part of it in each class."""

    conditions: tuple[Is, ...]  # type: ignore[assignment]

    @property
    def truth(self) -> float:
        """How far the conditions imply the likeliest class: their subsethood in it. Not for regression."""
        hits = float(self.stats[decide(self.value[None], None)[0]])
        return min(1.0, hits / self.weight) if self.weight else 0.0


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ReadableFuzzyRule(FuzzyRule, ReadableRule):
    @property
    def evidence(self) -> str:
        truth = [f"truth {degree_text(self.truth)}"] * self.model.schema.target.is_classification
        return "; ".join([", ".join([*truth, f"support {rows_text(self.weight)}"]), *marks(self.outcome)])

    @property
    def text(self) -> str:
        if not self.conditions:
            return f"always {self.conclusion}"
        return f"if {conditions_text(self.model.schema, self.conditions)} then {self.conclusion}"

    __repr__ = ReadableRule.__repr__
