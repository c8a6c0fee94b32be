"""Forests and AdaBoost. `docs/ensembles.md` describes their parameters."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from glasswood.estimators.base import Classifier, Estimator, Regressor
from glasswood.learn.options import Options


class _Forest(Estimator):
    _learner = "forest"
    oob_score: bool

    @property
    def oob_score_(self) -> float:
        """Accuracy or R² on the training rows, each predicted by the trees that did not learn from it."""
        out_of_bag = self._fitted().out_of_bag
        if not self.oob_score:
            raise AttributeError("There is no oob_score_. Fit again with oob_score=True.")
        return float("nan") if out_of_bag is None else out_of_bag.score

    def _options(self, settings: dict[str, Any]) -> Options:
        # None means every column, as it does in scikit-learn.
        if settings["max_features"] is None:
            settings["max_features"] = "all"
        return super()._options(settings)


class ForestClassifier(Classifier, _Forest):
    """A random forest (Breiman, 2001). With `max_features="all"` or 1.0 it is bagging.

    >>> forest = ForestClassifier(n_estimators=25).fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
    >>> forest.predict([[0], [10]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: int | float | str | None = "sqrt",
        oob_score: bool = True,
        criterion: Literal["gini", "entropy"] = "gini",
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: Any = None,
        costs: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class ForestRegressor(Regressor, _Forest):
    """A random forest for a number. With `max_features="all"` or 1.0 it is bagging."""

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: int | float | str | None = "third",
        oob_score: bool = True,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class AdaBoostClassifier(Classifier):
    """AdaBoost for two classes or more (SAMME). Its trees are stumps, unless a depth or size is given.

    >>> boosted = AdaBoostClassifier(n_estimators=3).fit([[1], [2], [3], [4], [5], [6]], list("aabbaa"))
    >>> boosted.predict([[1], [3], [6]]).tolist()
    ['a', 'b', 'a']
    """

    _learner = "adaboost"

    def __init__(
        self,
        n_estimators: int = 50,
        *,
        learning_rate: float = 1.0,
        criterion: Literal["gini", "entropy"] = "gini",
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        costs: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())

    @property
    def estimator_weights_(self) -> np.ndarray:
        return self._fitted().forest.tree_weight

    @property
    def estimator_errors_(self) -> np.ndarray:
        return self._fitted().errors
