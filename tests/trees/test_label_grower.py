"""Growth for rows with several labels, against a naive oracle."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import random_frame
from scipy import sparse
from scipy.special import xlogy

from glasswood.data.encode import training_table
from glasswood.learn.trees.grower.assemble import assemble
from glasswood.learn.trees.grower.driver import grow
from glasswood.learn.trees.grower.presort import presort
from glasswood.learn.trees.grower.recipe import LABEL_ENTROPY, Recipe
from glasswood.models.traverse import Walker


def grown(table, max_leaves=None, **limits):
    data = presort(table, 1)
    return assemble(grow(data, Recipe(LABEL_ENTROPY, **limits), max_leaves=max_leaves), data)[0]


def impurity(labels, weights):
    weight, carrying = weights.sum(), weights @ labels
    lacking = np.maximum(0, weight - carrying)
    return (xlogy(weight, weight) - xlogy(carrying, carrying) - xlogy(lacking, lacking)).sum() / np.log(2)


def sides(keys, is_unordered):
    """Every threshold with blanks on either side; every single category, which is all groupings of three."""
    blank = np.isnan(keys)
    values = np.unique(keys[~blank])
    yield blank
    for value in values:
        yield from [keys == value] if is_unordered else [keys <= value, (keys <= value) | blank]


def gain(labels, weights, side):
    parts = impurity(labels[side], weights[side]) + impurity(labels[~side], weights[~side])
    return impurity(labels, weights) - parts


def random_table(seed, layout, n_labels, weighing):
    rng = np.random.default_rng(seed)
    n_rows = int(rng.integers(2, 130))
    if layout == "frame":
        inputs = pl.DataFrame(random_frame(rng, n_rows))
    else:
        cells = rng.normal(size=(n_rows, 5)).round(1) * (rng.random((n_rows, 5)) < 0.3)
        cells[rng.random(n_rows) < 0.1, 0] = np.nan
        inputs = sparse.csr_array(cells) if layout == "sparse" else cells
    labels = (rng.random((n_rows, n_labels)) < 1.2 / n_labels).astype(int)
    weights = {"none": None, "whole": rng.integers(1, 4, n_rows), "any": rng.random(n_rows) + 0.1}[weighing]
    return training_table(inputs, labels, task="multilabel", sample_weight=weights)


@settings(max_examples=50)
@given(
    st.integers(0, 10_000),
    st.sampled_from(["frame", "sparse", "dense"]),
    st.sampled_from([2, 5, 16, 60]),
    st.sampled_from(["none", "whole", "any"]),
    st.sampled_from([0.0, 4.0]),
)
def test_every_node_has_the_best_test_and_true_sums(seed, layout, n_labels, weighing, min_leaf):
    table = random_table(seed, layout, n_labels, weighing)
    tree, labels = grown(table, max_depth=4, min_leaf=min_leaf), table.labels.toarray()
    ends, weights = Walker(tree).arrivals(table).node, table.row_weights
    reaches = tree.summed_upward(1 * (ends == np.arange(tree.n_nodes)[:, None])) > 0
    np.testing.assert_allclose(tree.stats, (reaches * weights) @ labels, atol=1e-9)
    np.testing.assert_allclose(tree.weight, reaches @ weights)
    keys = table.block(range(len(table.schema.columns)))
    for node in np.flatnonzero(tree.depth < 4):
        rows = reaches[node]
        best = max(
            (
                gain(labels[rows], weights[rows], side)
                for index, column in enumerate(table.schema.columns)
                for side in sides(keys[rows, index], column.is_unordered)
                if min(weights[rows] @ side, weights[rows] @ ~side) >= max(min_leaf, 1e-9)
            ),
            default=0.0,
        )
        assert tree.gain[node] >= best - 1e-6
        if tree.n_children[node]:
            first = reaches[tree.first_child[node]][rows]
            assert tree.gain[node] == pytest.approx(gain(labels[rows], weights[rows], first), abs=1e-6)
            assert tree.weight[tree.children(node)].min() >= min_leaf - 1e-9


def test_the_books_of_tsoumakas():
    labels = np.array([[1, 0, 0, 1], [0, 0, 1, 1], [1, 0, 0, 0], [0, 1, 1, 0]])
    for side, expected in ([0, 1, 0, 1], 2.3113), ([0, 0, 1, 1], 1.3113), ([0, 0, 0, 1], 1.7451):
        tree = grown(training_table(np.array([side], float).T, labels, task="multilabel"))
        assert tree.gain[0] / 4 == pytest.approx(expected, abs=1e-4)


def test_many_categories_fall_into_their_best_two_groups():
    rng = np.random.default_rng(0)
    category = rng.integers(8, size=600)
    labels = (rng.random((600, 5)) < np.where(category[:, None] % 2 == np.arange(5) % 2, 0.7, 0.2)) * 1
    table = training_table(pl.DataFrame({"c": [f"c{n}" for n in category]}), labels, task="multilabel")
    groups = (group for size in range(1, 5) for group in combinations(range(8), size))
    best = max(gain(labels, np.ones(600), np.isin(category, group)) for group in groups)
    assert grown(table, max_depth=1).gain[0] == pytest.approx(best)


@pytest.mark.parametrize("layout", ["frame", "sparse"])
def test_a_budget_of_leaves_takes_the_greatest_gains_first(layout):
    table = random_table(5, layout, 5, "none")
    full, frontier, total = grown(table), [0], 0.0
    for n_leaves in range(2, 9):
        node = max(frontier, key=full.gain.__getitem__)
        frontier, total = [*set(frontier) - {node}, *full.children(node)], total + full.gain[node]
        tree = grown(table, n_leaves)
        assert (tree.n_leaves, tree.gain.sum()) == (n_leaves, pytest.approx(total))


def test_a_weight_is_so_many_copies():
    table = random_table(3, "sparse", 5, "whole")
    copies = replace(table.take(np.repeat(np.arange(table.n_rows), table.weights.astype(int))), weights=None)
    np.testing.assert_array_equal(grown(table, 8).stats, grown(copies, 8).stats)
