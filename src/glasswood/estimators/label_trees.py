"""The multi-label tree and forest. `docs/label-trees.md` describes their parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

from glasswood.estimators.label_base import LabelEstimator


class MultiLabelTree(LabelEstimator):
    """A tree with a set of labels at each leaf (Clare and King, 2001).

    >>> weather, gear = [["sun"], ["rain"], ["snow"]], [["hat"], ["coat"], ["coat", "hat"]]
    >>> MultiLabelTree().fit(weather, gear).predict([["snow"]])
    [['coat', 'hat']]
    """

    _learner = "ml-tree"

    def __init__(
        self,
        max_leaves: int | None = None,
        *,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        min_gain: float | None = None,
        prune: bool = True,
        alpha: float | None = None,
        cv: Any = None,
        threshold: float | str | None = None,
        top_k: int | None = None,
        hierarchy: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class MultiLabelForest(LabelEstimator):
    """A random forest of multi-label trees, with a threshold fitted on its out-of-bag scores.

    >>> weather, gear = [["sun"], ["rain"], ["snow"]] * 9, [["hat"], ["coat"], ["coat", "hat"]] * 9
    >>> MultiLabelForest().fit(weather, gear).predict([["snow"]])
    [['coat', 'hat']]
    """

    _learner = "ml-forest"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: int | float | str | None = None,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        threshold: float | str | None = None,
        top_k: int | None = None,
        hierarchy: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())

    @property
    def oob_score_(self) -> float:
        """Micro F1 on the training rows, each predicted by the trees that did not learn from it."""
        out_of_bag = self._fitted().out_of_bag
        return float("nan") if out_of_bag is None else out_of_bag.micro_f1
