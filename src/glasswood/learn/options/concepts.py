"""The options of concept learning."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class ConceptOptions:
    positive: Any = None
    """The class that is the concept."""
    value_hierarchy: Any = None
    """Groups of categories for some columns: a mapping, or the path of a TOML or JSON file."""
    max_general: int | None = None
    """The most hypotheses that G may hold."""
    start: Any = None
    """The first hypothesis: "any", or a mapping from columns to a category, a number or a pair of bounds."""
