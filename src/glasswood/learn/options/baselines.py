"""The options of linear models, kernel machines and neural networks."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class BaselineOptions:
    pass
