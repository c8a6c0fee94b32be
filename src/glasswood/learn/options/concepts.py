"""The options of concept learning."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ConceptOptions:
    pass
