"""A fitted scikit-learn tree as a Glasswood model with the same predictions."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from glasswood.data.schema import Column, Schema, Target
from glasswood.errors import OptionError
from glasswood.models.model import TIE, decide
from glasswood.models.results import Training
from glasswood.models.tree import STOP, Tree
from glasswood.models.tree_model import TreeModel


def from_sklearn(tree: Any, feature_names: Iterable[str] | None = None, target: str = "target") -> TreeModel:
    """Convert a fitted DecisionTreeClassifier or DecisionTreeRegressor, or their ExtraTree kin.

    `feature_names` defaults to the columns that the tree was fitted on, or else x0, x1 and so on.
    """
    _check_convertible(tree)
    names = _column_names(tree, feature_names)
    source = tree.tree_
    notes: list[str] = []
    if hasattr(tree, "classes_"):
        goal = Target(target, "classification", _labels(tree.classes_))
        stats, value = _class_statistics(source)
    else:
        goal = Target(target, "regression")
        value = source.value[:, 0, :]
        variance, notes = _variances(tree)
        stats = np.column_stack((source.weighted_n_node_samples, value, variance))
    with_blanks = _columns_with_blanks(source)
    columns = tuple(Column(name, "numeric", has_blanks=i in with_blanks) for i, name in enumerate(names))
    return TreeModel(
        schema=Schema(columns, goal),
        training=Training("scikit-learn", int(source.n_node_samples[0]), _options(tree), notes=tuple(notes)),
        tree=_converted(source, stats, value),
    )


def _options(tree: Any) -> dict[str, Any]:
    """An edit counts every node again, and without the class weights would change leaves far from it."""
    weights = getattr(tree, "class_weight", None)
    if isinstance(weights, dict):
        known = ((label, weights.get(label, 1)) for label in _labels(tree.classes_))
        weights = {str(label): float(weight) for label, weight in known}
    return {} if weights is None else {"class_weight": weights}


def _check_convertible(tree: Any) -> None:
    from sklearn.tree import BaseDecisionTree

    if not isinstance(tree, BaseDecisionTree):
        raise OptionError(
            f"from_sklearn takes one scikit-learn decision tree, not a {type(tree).__name__}. Pass the tree "
            "itself: search.best_estimator_, pipeline[-1] or forest.estimators_[0]."
        )
    if not hasattr(tree, "tree_"):
        raise OptionError("This tree has not been fitted. Call its fit method first.")
    if tree.n_outputs_ != 1:
        raise OptionError(
            f"This tree predicts {tree.n_outputs_} outputs, and a Glasswood tree predicts one. "
            "Fit a tree for each output and convert those."
        )
    if np.any(getattr(tree, "is_categorical_", None)):
        raise OptionError(
            "This tree has categorical splits, which cannot be converted. Fit it on numeric columns, "
            "or train glasswood.CARTClassifier on the categories."
        )


def _column_names(tree: Any, given: Iterable[str] | None) -> list[str]:
    fitted = [str(name) for name in getattr(tree, "feature_names_in_", ())]
    if given is None:
        return fitted or [f"x{index}" for index in range(tree.n_features_in_)]
    names = [str(name) for name in given]
    if isinstance(given, str) or not len(names) == len(set(names)) == tree.n_features_in_:
        raise OptionError(
            f"The tree was fitted on {tree.n_features_in_} columns. "
            "Give feature_names a list of that many different names."
        )
    if names != fitted and set(names) == set(fitted):
        raise OptionError(
            "feature_names has the tree's columns in another order, which would swap them. "
            "Leave it out to use the names that the tree was fitted with."
        )
    return names


def _labels(classes: np.ndarray) -> tuple[Any, ...]:
    plain = (label.item() if isinstance(label, np.generic) else label for label in classes.tolist())
    labels = tuple(plain)
    if not all(isinstance(label, str | int | float) for label in labels):
        raise OptionError("The tree's classes must be text, numbers or booleans. Fit it on such labels.")
    return labels


def _class_statistics(source: Any) -> tuple[np.ndarray, np.ndarray]:
    shares = source.value[:, 0, :]
    stats = shares * source.weighted_n_node_samples[:, None]
    # Undo the rounding that storing counts as shares left behind.
    stats = np.where(np.isclose(stats, np.rint(stats), rtol=1e-12, atol=0), np.rint(stats), stats)
    # scikit-learn lets the last bit break a tie, so its winner needs a lead that counts here too.
    value, winners, ours = shares.copy(), shares.argmax(axis=1), decide(shares, None)
    tied = np.flatnonzero(winners != ours)
    value[tied, winners[tied]] += 2 * TIE
    value[tied] /= value[tied].sum(axis=1, keepdims=True)
    return stats, value


def _variances(tree: Any) -> tuple[np.ndarray, list[str]]:
    impurity = np.maximum(tree.tree_.impurity, 0)
    note = f"A tree fitted by {tree.criterion} keeps no variances, so the leaves' intervals are approximate."
    if tree.criterion == "absolute_error":
        return np.pi / 2 * impurity**2, [note]
    if tree.criterion == "poisson":
        return 2 * tree.tree_.value[:, 0, 0] * impurity, [note]
    return impurity, []


def _columns_with_blanks(source: Any) -> set[int]:
    """Those that evidently had blanks: without any, scikit-learn sends them to the larger side."""
    inner = source.children_left >= 0
    lead = source.n_node_samples[source.children_left] - source.n_node_samples[source.children_right]
    to_smaller_side = np.where(source.missing_go_to_left, lead < 0, lead > 0)
    return set(source.feature[inner & (to_smaller_side | np.isinf(source.threshold))].tolist())


def _float64_thresholds(thresholds: np.ndarray) -> np.ndarray:
    """The largest float64 that goes left, given that scikit-learn rounds its input to float32."""
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
        last_left = np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        halfway = (last_left.astype(np.float64) + np.nextafter(last_left, np.float32(np.inf))) / 2
        return np.where(halfway.astype(np.float32) == last_left, halfway, np.nextafter(halfway, -np.inf))


def _converted(source: Any, stats: np.ndarray, value: np.ndarray) -> Tree:
    children = np.column_stack((source.children_left, source.children_right))
    levels = [np.zeros(1, np.intp)]
    while len(levels[-1]):
        below = children[levels[-1]].ravel()
        levels.append(below[below >= 0])
    order = np.concatenate(levels)
    inner = children[order, 0] >= 0
    loss = source.impurity * source.weighted_n_node_samples
    gain = np.maximum(loss - loss[children].sum(axis=1), 0)
    return Tree(
        n_children=2 * inner.astype(np.int32),
        column=np.where(inner, source.feature[order], -1).astype(np.int32),
        threshold=np.where(inner, _float64_thresholds(source.threshold[order]), np.nan),
        blank=np.where(inner, source.missing_go_to_left[order] == 0, STOP).astype(np.int32),
        other=np.full(len(order), STOP, np.int32),
        n_routes=np.zeros(len(order), np.int32),
        route_category=np.zeros(0, np.int32),
        route_branch=np.zeros(0, np.int32),
        stats=stats[order],
        value=value[order],
        weight=source.weighted_n_node_samples[order],
        gain=np.where(inner, gain[order], 0.0),
    )
