"""The general reasons, to which an equation for a number adds its interval and any extrapolation."""

from dataclasses import dataclass
from typing import Any

from glasswood.data.table import Table
from glasswood.explain import additive
from glasswood.models.baselines.extrapolation import Extrapolation
from glasswood.models.baselines.linear import LinearModel
from glasswood.models.model import Model
from glasswood.models.wording import rough_number


@dataclass(frozen=True, repr=False)
class EquationExplanation(additive.AdditiveExplanation):
    interval: list[float] | None
    """The 95% prediction interval."""
    extrapolation: str | None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"interval": self.interval, "extrapolation": self.extrapolation}

    def __repr__(self) -> str:
        interval = (
            self.interval and f"95% prediction interval: {' to '.join(map(rough_number, self.interval))}"
        )
        answer, _, rest = super().__repr__().partition("\n")
        return "\n".join(filter(None, [answer, interval or None, self.extrapolation, rest]))


def explain(model: Model, table: Table, locked: Any = ()) -> additive.AdditiveExplanation:
    general = additive.explain(model, table, locked)
    if not isinstance(model, LinearModel) or model.schema.target.is_classification:
        return general
    beyond = Extrapolation(table, model.encoding.numbers)
    return EquationExplanation(
        **vars(general),
        interval=model.intervals(table)[0].tolist() if model.has_intervals else None,
        extrapolation=beyond.notice() if beyond.rows.any() else None,
    )
