"""The options of naive Bayes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class NaiveBayesOptions:
    priors: Any = None
    """"uniform", `{class: share}`, or a share for each class in sorted order."""
    word_counts: bool | Sequence[str] | None = None
    """The numeric columns that count words: all, none or some. By default, those of a sparse matrix."""
