"""The kernels against a naive oracle, and the properties that every grown tree has."""

from dataclasses import fields

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import best_gain, gain, impurity, random_frame, subtrees
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import glasswood as gw
from glasswood.data.encode import training_table
from glasswood.learn.options import Options, Watcher
from glasswood.learn.registry import CRISP_LEARNERS as LEARNERS
from glasswood.learn.trees.pruning.cost_complexity import collapse_alphas
from glasswood.learn.trees.pruning.losses import training_losses
from glasswood.learn.trees.pruning.reduced_error import prune_on
from glasswood.models.conditions import branch_conditions

seeds = st.integers(0, 10_000)


def random_table(seed, n_classes, weighted=False, n_rows=None):
    rng = np.random.default_rng(seed)
    n_rows = n_rows or int(rng.integers(2, 70))
    y = rng.integers(n_classes, size=n_rows) if n_classes else rng.normal(size=n_rows).round(1)
    weights = rng.random(n_rows) * 3 + 0.1 if weighted else None
    task = "classification" if n_classes else "regression"
    return training_table(pl.DataFrame(random_frame(rng, n_rows)), y, task=task, sample_weight=weights)


def assert_same_tree(first, second):
    for field in fields(first):
        np.testing.assert_allclose(
            getattr(first, field.name), getattr(second, field.name), atol=1e-9, err_msg=field.name
        )


@settings(max_examples=120)
@given(
    seeds,
    st.sampled_from(
        [
            ("cart", "gini", 2),
            ("cart", "gini", 4),
            ("cart", "entropy", 3),
            ("cart", "squared_error", 0),
            ("id3", "entropy", 3),
        ]
    ),
    st.booleans(),
)
def test_every_node_has_the_best_test_and_true_counts(seed, case, weighted):
    learner, criterion, n_classes = case
    table = random_table(seed, n_classes, weighted)
    options = Options(prune=False, criterion=criterion if learner == "cart" else None)
    tree = LEARNERS[learner].fit(table, options).tree
    pending = [(0, np.arange(table.n_rows))]
    for node, rows in pending:
        y, weights = table.targets[rows], table.row_weights[rows]
        assert tree.weight[node] == pytest.approx(weights.sum())
        best = best_gain(table, rows, criterion, learner == "id3")
        if not tree.n_children[node]:
            assert best is None or impurity(y, weights, criterion) < 1e-9
            continue
        keys = table.column(tree.column[node])[rows]
        holds = np.array([condition.holds(keys) for condition in branch_conditions(tree, node)])
        assert (holds.sum(axis=0) == 1).all()
        assert gain(y, weights, criterion, holds.argmax(axis=0)) == pytest.approx(best, abs=1e-7)
        assert tree.gain[node] == pytest.approx(best, abs=1e-7)
        pending += [(child, rows[mask]) for child, mask in zip(tree.children(node), holds, strict=True)]


@given(seeds, st.sampled_from(list(LEARNERS)), st.sampled_from([None, 5]))
def test_a_weight_is_that_many_copies(seed, learner, max_leaves):
    table = random_table(seed, 3)
    counts = np.random.default_rng(seed).integers(1, 4, table.n_rows)
    options = Options(prune=learner == "c45", min_leaf=3, max_leaves=max_leaves)
    weighted = table.__class__(table.schema, table.keys, table.n_rows, table.y, counts.astype(float))
    copied = table.take(np.repeat(np.arange(table.n_rows), counts))
    assert_same_tree(*(LEARNERS[learner].fit(rows, options).tree for rows in (weighted, copied)))


@pytest.mark.parametrize("learner", LEARNERS)
def test_threads_do_not_change_the_tree(learner, monkeypatch):
    monkeypatch.setattr("glasswood.threads._CELLS_WORTH_A_THREAD", 10_000)
    table = random_table(1, 3, n_rows=60_000)
    table.y[:] = np.where(
        table.column(0) * (table.column(2) - 1) > 0,
        (table.column(1) > 0) * 1 + (table.column(0) > 1),
        table.y,
    )
    alone, together = (LEARNERS[learner].fit(table, Options(n_jobs=n)).tree for n in (1, 4))
    assert alone.n_leaves > 3
    assert_same_tree(alone, together)


@given(seeds, st.sampled_from(list(LEARNERS)), st.integers(1, 9), st.integers(0, 4), st.integers(1, 6))
def test_limits_hold(seed, learner, max_leaves, max_depth, min_leaf):
    table = random_table(seed, 2, n_rows=80)
    options = Options(max_leaves=max_leaves, max_depth=max_depth, min_leaf=min_leaf, prune=False)
    model = LEARNERS[learner].fit(table, options)
    assert model.n_leaves <= max_leaves
    assert model.depth <= max_depth
    if learner != "c45":
        assert model.tree.weight[model.tree.weight > 0].min() >= min_leaf


@pytest.mark.parametrize("limit", [{"max_depth": 5}, {"max_leaf_nodes": 20}])
@pytest.mark.parametrize("task", ["gini", "entropy", "squared_error"])
def test_cart_agrees_with_scikit_learn(task, limit):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(5000, 6)).astype(np.float32), rng.random(5000) + 0.5
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=5000)
    ours, theirs = (
        (gw.CARTRegressor, DecisionTreeRegressor)
        if task == "squared_error"
        else (gw.CARTClassifier, DecisionTreeClassifier)
    )
    y = y if task == "squared_error" else np.digitize(y, [-1, 0, 1])
    own = ours(task, limit.get("max_depth"), False, max_leaves=limit.get("max_leaf_nodes")).fit(X, y, weights)
    peer = theirs(criterion=task, random_state=0, **limit).fit(X, y, weights)
    assert own.predict(X) == pytest.approx(peer.predict(X))
    # In a node of a few rows several columns tie, and scikit-learn picks one at random.
    assert own.feature_importances_ == pytest.approx(peer.feature_importances_, abs=0.01)


@given(seeds, st.sampled_from(list(LEARNERS)))
def test_sparse_and_dense_give_one_tree(seed, learner):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(90, 8)).round(1) * (rng.random((90, 8)) < 0.3)
    X[rng.random(X.shape) < 0.03] = np.nan
    y = rng.integers(3, size=90)
    options = Options(prune=learner == "c45", max_leaves=2 if learner == "tree" else None)
    assert_same_tree(
        *(LEARNERS[learner].fit(training_table(form, y), options).tree for form in (X, sparse.csr_array(X)))
    )


@given(seeds, st.sampled_from([0, 2, 3]), st.floats(0.001, 0.2))
def test_cost_complexity_finds_the_cheapest_subtree(seed, n_classes, alpha):
    tree = LEARNERS["cart"].fit(random_table(seed, n_classes), Options(max_depth=4, prune=False)).tree

    def cost(of, leaves):
        return training_losses(of, bool(n_classes))[leaves].sum() / of.weight[0] + alpha * len(leaves)

    pruned = tree.pruned(collapse_alphas(tree, bool(n_classes)) <= alpha)
    cheapest = min(cost(tree, leaves) for leaves in subtrees(tree))
    assert cost(pruned, np.flatnonzero(pruned.n_children == 0)) == pytest.approx(cheapest)


@given(seeds)
def test_reduced_error_finds_the_best_subtree_on_held_out_rows(seed):
    table = random_table(seed, 2, n_rows=120)
    model, held_out = (
        LEARNERS["cart"].fit(table.take(np.arange(80)), Options(max_depth=3, prune=False)),
        table.take(np.arange(80, 120)),
    )

    def errors_and_size(tree):
        return (
            type(model)(schema=model.schema, training=model.training, tree=tree).decisions(held_out)
            != held_out.y
        ).sum(), tree.n_leaves

    best = min(
        errors_and_size(model.tree.pruned(np.isin(np.arange(model.n_nodes), leaves)))
        for leaves in subtrees(model.tree)
    )
    assert errors_and_size(prune_on(model.tree, held_out)) == best


@pytest.mark.parametrize("prune", [True, "reduced-error"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_pruning_recovers_a_small_tree_from_noise(learner, prune):
    rng = np.random.default_rng(0)
    X = rng.random((3000, 4))
    truth = (X[:, 0] > 0.5) & (X[:, 1] > 0.3)
    model = LEARNERS[learner].fit(training_table(X, truth ^ (rng.random(3000) < 0.1)), Options(prune=prune))
    assert model.n_leaves < 30
    assert (model.predict(X) == truth).mean() > 0.98


def test_an_error_in_the_watcher_stops_every_thread(monkeypatch):
    monkeypatch.setattr("glasswood.threads._CELLS_WORTH_A_THREAD", 10_000)

    def interrupt(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        LEARNERS["cart"].fit(
            random_table(0, 2, n_rows=100_000), Options(n_jobs=2, prune=False), Watcher(interrupt)
        )
