"""AdaBoost against scikit-learn's SAMME, and its ways of stopping."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import glasswood as gw
from glasswood.data.encode import training_table
from glasswood.errors import OptionError
from glasswood.learn.options import Options, Watcher
from glasswood.learn.registry import LEARNERS


def made_up(n_classes):
    X, y = make_classification(
        900, 8, n_informative=5, n_classes=n_classes, flip_y=0.1, random_state=n_classes
    )
    return X.astype(np.float32).astype(float), y


@pytest.mark.parametrize(
    ("n_classes", "depth", "rate", "weighted"), [(2, 1, 1.0, False), (4, 1, 0.5, True), (3, 2, 1.0, True)]
)
def test_rounds_match_scikit_learn(n_classes, depth, rate, weighted):
    X, y = made_up(n_classes)
    weights = np.random.default_rng(0).random(len(y)) + 0.5 if weighted else None
    ours = gw.AdaBoostClassifier(25, learning_rate=rate, max_depth=depth).fit(X, y, weights)
    tree = DecisionTreeClassifier(max_depth=depth)
    theirs = AdaBoostClassifier(tree, n_estimators=25, learning_rate=rate, random_state=0).fit(X, y, weights)
    np.testing.assert_allclose(ours.estimator_errors_, theirs.estimator_errors_)
    np.testing.assert_allclose(ours.estimator_weights_, theirs.estimator_weights_)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    # scikit-learn divides the same votes by their total and by K - 1 before its softmax.
    scale = theirs.estimator_weights_.sum() * (n_classes - 1) ** 2 / n_classes
    sharpened = theirs.predict_proba(X) ** scale
    np.testing.assert_allclose(ours.predict_proba(X), sharpened / sharpened.sum(axis=1, keepdims=True))


def test_steps_and_contributions_follow_the_vote():
    X, y = made_up(3)
    table, watcher = training_table(X, y), Watcher(steps=[])
    model = LEARNERS["adaboost"].fit(table, Options(n_estimators=10, max_leaves=5), watcher)
    assert model.n_leaves == 50
    assert [step.weight for step in watcher.steps] == pytest.approx(
        [np.log(2 * (1 - e) / e) for e in model.errors]
    )
    assert watcher.steps[0].training_error == pytest.approx(model.errors[0])
    assert watcher.steps[-1].training_error == pytest.approx(np.mean(model.predict(X) != y))
    parts = model.contributions(table)
    np.testing.assert_allclose(
        parts.base + parts.by_column.sum(axis=0), model.forest.values(table).max(axis=1)
    )


def test_a_perfect_tree_is_the_last():
    boosted = gw.AdaBoostClassifier().fit([[0], [1], [2], [3]], list("aabb"))
    assert boosted.estimator_errors_.tolist() == [0]
    assert boosted.predict_proba([[0]])[0, 0] > 0.999


def test_stumps_on_xor_stop_and_say_so():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    model = gw.AdaBoostClassifier().fit(X, y).model_
    assert model.size.number == 1
    assert "no better than chance" in model.training.notes[-1]
    assert gw.AdaBoostClassifier(max_depth=2).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("rate", [0, -1, 1e9, float("nan"), "fast"])
def test_a_bad_learning_rate_is_named(rate):
    with pytest.raises(OptionError, match="learning_rate"):
        gw.AdaBoostClassifier(learning_rate=rate).fit([[0], [1]], [0, 1])
