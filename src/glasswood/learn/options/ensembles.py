"""The options of forests and AdaBoost."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class EnsembleOptions:
    n_estimators: int | None = None
    """The number of trees."""
    max_features: int | float | str | None = None
    """How many columns each node of a forest draws: a count, a share, "sqrt", "log2", "third" or "all"."""
    oob_score: bool | None = None
    """False spares a forest the time that its out-of-bag score takes."""
    learning_rate: float | None = None
    """Scales the weight of each of AdaBoost's trees."""
