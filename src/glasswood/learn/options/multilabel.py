"""The options of multi-label learning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class MultiLabelOptions:
    threshold: float | Literal["fitted", "per-label"] | None = None
    """The score at which a label is predicted. By default it is fitted on held-out scores."""
    top_k: int | None = None
    """Predict so many of each row's best labels, in place of a threshold."""
    min_set: float | None = None
    """Label powerset and RAkEL: a set of labels with fewer rows than this is pruned."""
    max_links: int | None = None
    """A chain: how many earlier labels each label may see, those most strongly linked. None is all."""
    order: Sequence[Any] | None = None
    """A chain: the labels that are predicted first, in order."""
    subset_size: int | None = None
    n_subsets: int | None = None
    """RAkEL: how many labels each member predicts, and how many members there are."""
