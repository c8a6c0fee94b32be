"""The options of every learner, under one name each. Those of a single family have a file of their own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from glasswood.learn.options.baselines import BaselineOptions
from glasswood.learn.options.concepts import ConceptOptions
from glasswood.learn.options.ensembles import EnsembleOptions
from glasswood.learn.options.fuzzy import FuzzyOptions
from glasswood.learn.options.multilabel import MultiLabelOptions
from glasswood.learn.options.naive_bayes import NaiveBayesOptions
from glasswood.learn.options.networks import NetworkOptions
from glasswood.learn.options.watcher import Candidate, Step, Watcher

__all__ = ["Candidate", "Options", "Splits", "Step", "Watcher"]

Splits = Sequence[tuple[np.ndarray, np.ndarray]]
"""Pairs of training and held-out positions in a table."""


@dataclass(frozen=True, kw_only=True)
class Options(
    EnsembleOptions,
    MultiLabelOptions,
    NaiveBayesOptions,
    BaselineOptions,
    NetworkOptions,
    ConceptOptions,
    FuzzyOptions,
):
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
    alpha: float | None = None
    """Minimum ambiguity's significance level, or how strongly another learner smooths or shrinks."""
    select: int | None = None
    """Learn from only so many columns, those that say most about the target."""
    select_by: Literal["gain", "chi2"] | None = None
    members: Sequence[Any] | None = None
    """What a stack combines: names of learners, or pairs of a name and its `Options`."""
    n_jobs: int | None = None
    random_state: int = 0
