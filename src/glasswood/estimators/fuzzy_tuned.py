"""The estimators of the tuned fuzzy tree. `docs/fuzzy-tuned.md` describes their parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

from glasswood.estimators.base import Classifier, Regressor


class FuzzyTreeClassifier(Classifier):
    """The default tree with soft thresholds, whose terms and leaves are tuned together.

    >>> ages = [[age] for age in range(20, 60)]
    >>> FuzzyTreeClassifier().fit(ages, ["no"] * 20 + ["yes"] * 20).predict([[25], [55]]).tolist()
    ['no', 'yes']
    """

    _learner = "fuzzy"

    def __init__(
        self,
        max_leaves: int | None = None,
        *,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        prune: bool = True,
        class_weight: Any = None,
        cv: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class FuzzyTreeRegressor(Regressor):
    """The tuned fuzzy tree for a number. Its predictions change smoothly, where a crisp tree's jump."""

    _learner = "fuzzy"

    def __init__(
        self,
        max_leaves: int | None = None,
        *,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        prune: bool = True,
        cv: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())
