"""The options of forests and AdaBoost."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class EnsembleOptions:
    pass
