"""The flags of Bayesian networks."""

from dataclasses import dataclass

from glasswood.cli.learning.base import Flags


@dataclass(frozen=True, kw_only=True)
class NetworkFlags(Flags):
    pass
