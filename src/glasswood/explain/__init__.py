"""Why a model decided as it did, and what would make it decide otherwise."""

from glasswood.explain.columns import reason_columns
from glasswood.explain.explanation import Explanation, explain

__all__ = ["Explanation", "explain", "reason_columns"]
