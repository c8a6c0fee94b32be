"""The options of every learner, under one name each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

Splits = Sequence[tuple[np.ndarray, np.ndarray]]
"""Pairs of training and held-out positions in a table."""


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the learner. `Learner.options` names those that it honours."""

    max_leaves: int | None = None
    max_depth: int | None = None
    min_leaf: float | None = None
    """The least training weight on a branch."""
    min_gain: float | None = None
    criterion: Literal["gini", "entropy", "squared_error"] | None = None
    prune: bool | Literal["reduced-error"] | None = None
    """True is the learner's own method."""
    confidence: float | None = None
    subtree_raising: bool | None = None
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    costs: Any = None
    """`{true class: cost of missing it}`, `{(true, predicted): cost}`, nested dicts, or a matrix."""
    monotonic: Mapping[str, int] | Sequence[int] | None = None
    """1 or -1 by column: the number, or the last class's probability, only rises or only falls with it."""
    cv: int | Splits | Callable[[Any], Splits] | None = None
    """The folds that choose the size: a number, explicit splits, or a function from a `Table` to splits."""
    terms: Any = None
    """The user's own terms for some columns: a mapping, or the path of a TOML or JSON file."""
    n_terms: int | None = None
    shape: Literal["triangle", "trapezoid", "gaussian"] | None = None
    placement: Literal["class", "quantiles", "clusters"] | None = None
    alpha: float | None = None
    """The significance level: memberships below it are no evidence."""
    beta: float | None = None
    """The truth level at which a branch becomes a leaf."""
    min_split: float | None = None
    """A node with less training weight is a leaf."""
    intersection: Literal["product", "min"] | None = None
    """How a path's memberships are joined in training."""
    inference: Literal["max-min", "max-product", "sum-min", "sum-product"] | None = None
    truth_weights: bool | None = None
    """Whether a rule's strength is multiplied by its truth level."""
    n_jobs: int | None = None
    random_state: int = 0


@dataclass
class Candidate:
    """One column's best test at a node."""

    column: int
    gain: float
    """The fall in impurity, for each unit of the node's weight."""
    split_info: float
    threshold: float | None


@dataclass
class Step:
    """The arithmetic of one node, as the grower did it."""

    path: tuple[Any, ...]
    """The conditions that lead to the node."""
    stats: np.ndarray
    """As in `Tree.stats`."""
    criterion: Literal["gini", "entropy", "squared_error"]
    impurity: float
    candidates: list[Candidate]
    by_ratio: bool
    """The winner had the best gain ratio among those of at least average gain, not the best gain."""
    winner: int | None
    """The chosen column; None at a leaf."""


@dataclass
class Watcher:
    """What a caller wants to see of a fit."""

    progress: Callable[[float], None] = field(default=lambda share: None)
    """Called now and then, from any thread, with the share of the work that is done."""
    steps: list[Any] | None = None
    """A list here receives each node's arithmetic, in reading order and before any pruning."""

    def part(self, start: float, stop: float) -> "Watcher":
        """A watcher for one stretch of the work, which records no steps."""
        return Watcher(lambda share: self.progress(start + share * (stop - start)))
