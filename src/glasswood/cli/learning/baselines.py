"""The flags of linear models, kernel machines and neural networks."""

from dataclasses import dataclass

from glasswood.cli.learning.base import Flags


@dataclass(frozen=True, kw_only=True)
class BaselineFlags(Flags):
    pass
