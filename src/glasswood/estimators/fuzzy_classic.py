"""The estimators of the two classic fuzzy trees. `docs/fuzzy.md` describes their parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glasswood.data.encode import training_table
from glasswood.data.graded import GradedClasses
from glasswood.data.table import Table
from glasswood.estimators.base import Classifier
from glasswood.models.fuzzy.model import FuzzyModel


class _ClassicFuzzy(Classifier):
    """`y` may be labels, or fuzzy class labels: a column of memberships for each class."""

    def predict_degrees(self, X: Any) -> np.ndarray:
        """Each row's degree in each of `classes_`. They need not sum to 1, and are 0 if no rule fires."""
        model = self._fitted()
        assert isinstance(model, FuzzyModel)
        return model.predict_degrees(X, self.n_jobs)[:, np.argsort(model.classes)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. With fuzzy class labels, a row's strongest class is its true one."""
        if graded := GradedClasses.given_as(y):
            known = graded.memberships.any(axis=1)
            hits = self.predict(X).astype(object) == graded.strongest
            return float(np.average(hits, weights=known if sample_weight is None else known * sample_weight))
        return super().score(X, y, sample_weight)

    def _training_table(self, X: Any, y: Any, **settings: Any) -> Table:
        if graded := GradedClasses.given_as(y):
            return graded.in_training(training_table(X, graded.strongest, **settings))
        return training_table(X, y, **settings)


class FuzzyID3Classifier(_ClassicFuzzy):
    """Fuzzy ID3 (Umano et al., 1994): a branch for each term, chosen by information gain on fuzzy counts.

    >>> tree = FuzzyID3Classifier().fit({"hours": [1, 2, 8, 9]}, ["fail", "fail", "pass", "pass"])
    >>> [rule.text for rule in tree.model_.rules()]
    ['if hours is low then y = fail', 'if hours is high then y = pass']
    """

    _learner = "fuzzy-id3"

    def __init__(
        self,
        terms: Any = None,
        *,
        n_terms: int = 3,
        shape: str = "trapezoid",
        placement: str = "class",
        beta: float | None = None,
        min_split: float | None = None,
        min_gain: float = 0.0,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        prune: bool = True,
        intersection: str = "product",
        inference: str = "sum-product",
        class_weight: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class MinAmbiguityClassifier(_ClassicFuzzy):
    """Minimum ambiguity (Yuan and Shaw, 1995), with the significance level `alpha` and truth level `beta`."""

    _learner = "min-ambiguity"

    def __init__(
        self,
        terms: Any = None,
        *,
        n_terms: int = 3,
        shape: str = "trapezoid",
        placement: str = "class",
        alpha: float = 0.5,
        beta: float | None = None,
        min_split: float | None = None,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        prune: bool = False,
        inference: str = "max-min",
        truth_weights: bool = True,
        class_weight: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())
