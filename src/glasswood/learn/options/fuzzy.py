"""The options of fuzzy trees."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class FuzzyOptions:
    terms: Any = None
    """The user's own terms for some columns: a mapping, or the path of a TOML or JSON file."""
    n_terms: int | None = None
    shape: Literal["triangle", "trapezoid", "gaussian"] | None = None
    placement: Literal["class", "quantiles", "clusters"] | None = None
    beta: float | None = None
    """The truth level at which a branch becomes a leaf."""
    min_split: float | None = None
    """A node with less training weight is a leaf."""
    intersection: Literal["product", "min"] | None = None
    """How a path's memberships are joined in training."""
    inference: Literal["max-min", "max-product", "sum-min", "sum-product"] | None = None
    truth_weights: bool | None = None
    """Whether a rule's strength is multiplied by its truth level."""
