"""The tree estimators. `docs/reference.md` describes their parameters."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from glasswood.estimators.base import Classifier, Regressor

Pruning = bool | Literal["reduced-error"]


class TreeClassifier(Classifier):
    """The default model: the smallest tree that is as accurate as cross-validation can tell.

    >>> xor = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> TreeClassifier().fit(xor, [0, 1, 1, 0]).predict(xor).tolist()
    [0, 1, 1, 0]
    """

    _learner = "tree"

    def __init__(
        self,
        max_leaves: int | None = None,
        costs: Any = None,
        monotonic: Mapping[str, int] | Sequence[int] | None = None,
        *,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        prune: Pruning = True,
        class_weight: Any = None,
        cv: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class TreeRegressor(Regressor):
    """The default model for a number."""

    _learner = "tree"

    def __init__(
        self,
        max_leaves: int | None = None,
        monotonic: Mapping[str, int] | Sequence[int] | None = None,
        *,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        prune: Pruning = True,
        cv: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class ID3Classifier(Classifier):
    """ID3 (Quinlan, 1986): information gain, and a branch for each value.

    >>> ID3Classifier().fit([["sun"], ["rain"], ["fog"]], ["go", "stay", "stay"]).model_.n_leaves
    3
    """

    _learner = "id3"

    def __init__(
        self,
        min_gain: float = 0.0,
        *,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        min_weight_fraction_leaf: float = 0.0,
        prune: Pruning = False,
        class_weight: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class C45Classifier(Classifier):
    """C4.5 (Quinlan, 1993) as Weka's J48 has it: gain ratio, fractional cases and error-based pruning."""

    _learner = "c45"

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: float = 2,
        *,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        prune: Pruning = True,
        subtree_raising: bool = True,
        class_weight: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class CARTClassifier(Classifier):
    """CART (Breiman et al., 1984): binary splits, and cost-complexity pruning chosen by cross-validation."""

    _learner = "cart"

    def __init__(
        self,
        criterion: str = "gini",
        max_depth: int | None = None,
        prune: Pruning = True,
        *,
        max_leaves: int | None = None,
        min_leaf: float | None = None,
        min_gain: float = 0.0,
        class_weight: Any = None,
        cv: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class CARTRegressor(Regressor):
    """CART for a number."""

    _learner = "cart"

    def __init__(
        self,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        prune: Pruning = True,
        *,
        max_leaves: int | None = None,
        min_leaf: float | None = None,
        min_gain: float = 0.0,
        cv: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())
