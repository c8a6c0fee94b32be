"""The options of linear models, kernel machines and neural networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class BaselineOptions:
    degree: int | None = None
    """Of a linear model's polynomial, or of the polynomial kernel."""
    kernel: Literal["linear", "poly", "rbf"] | None = None
    C: float | None = None
    """What a kernel machine pays for a row on the wrong side of its margin."""
    gamma: float | None = None
    epsilon: float | None = None
    """The error that costs a kernel machine nothing, in standard deviations of the target."""
    layers: int | Sequence[int] | None = None
    """The units in each hidden layer."""
    epochs: int | None = None
    """The most passes over the rows."""
