"""Concept learners as scikit-learn classifiers. docs/concepts.md describes them."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from glasswood.estimators.base import Classifier
from glasswood.models.concepts.questions import Question


class VersionSpace(Classifier):
    """All the conjunctions that fit the examples, by candidate elimination (Mitchell, 1982).

    >>> days = {"sky": ["sun", "sun", "rain"], "air": ["warm", "warm", "cold"]}
    >>> space = VersionSpace().fit(days, ["yes", "yes", "no"])
    >>> space.model_.S, space.model_.G
    ('sky is sun and air is warm', ['sky is sun', 'air is warm'])
    >>> space.vote({"sky": "sun", "air": "cold"}).drop("share").row(0)
    ('undecided', 1, 3)
    """

    _learner = "version-space"

    def __init__(
        self,
        positive: Any = None,
        *,
        value_hierarchy: Any = None,
        max_general: int | None = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())

    def vote(self, X: Any) -> pl.DataFrame:
        """For each row: the `verdict`, which may be "undecided", and the hypotheses' votes."""
        return self._fitted().vote(X)

    def next_example(self, pool: Any = None) -> Question | None:
        """The row of `pool`, or else an invented one, that divides the vote most evenly."""
        return self._fitted().next_example(pool)


class CurrentBestHypothesis(Classifier):
    """One conjunction that fits the examples, found by generalising, specialising and backtracking.

    >>> days = {"sky": ["sun", "rain"], "air": ["warm", "cold"]}
    >>> CurrentBestHypothesis(start="any").fit(days, ["yes", "no"]).model_.hypothesis
    'sky is sun'
    """

    _learner = "current-best"

    def __init__(
        self,
        positive: Any = None,
        *,
        start: Any = None,
        value_hierarchy: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())
