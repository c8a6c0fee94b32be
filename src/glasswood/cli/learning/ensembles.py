"""The flags of forests and AdaBoost."""

from dataclasses import dataclass

from glasswood.cli.learning.base import Flags


@dataclass(frozen=True, kw_only=True)
class EnsembleFlags(Flags):
    pass
