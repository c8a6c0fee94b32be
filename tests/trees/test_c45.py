"""C4.5 against Weka's J48."""

import csv

import numpy as np
import pytest
from support import shared, weka_sample

import glasswood as gw
from glasswood.learn.trees.pessimistic import estimated_errors

# Leaves and nodes by default, correct on training, then leaves and nodes without raising, and unpruned.
J48 = {
    "weather.nominal": ((5, 8), 14, (5, 8), (5, 8)),
    "weather.numeric": ((5, 8), 14, (5, 8), (5, 8)),
    "iris": ((5, 9), 147, (5, 9), (5, 9)),
    "vote": ((6, 11), 423, (6, 11), (19, 37)),
    "soybean": ((61, 93), 658, (70, 109), (121, 175)),
    "labor": ((3, 5), 50, (2, 3), (13, 22)),
    "credit-g": ((103, 140), 855, (103, 140), (359, 466)),
    "diabetes": ((20, 39), 646, (20, 39), (22, 43)),
    "glass": ((30, 59), 206, (30, 59), (30, 59)),
    "contact-lenses": ((4, 7), 22, (4, 7), (4, 7)),
    "breast-cancer": ((4, 6), 217, (4, 6), (152, 179)),
    "ionosphere": ((18, 35), 350, (18, 35), (18, 35)),
}


def sample(name):
    table = gw.read_table(weka_sample(name))
    return table.drop(table.columns[-1]), table[table.columns[-1]]


@pytest.mark.parametrize("name", J48)
def test_sizes_and_training_accuracy_match_j48(name):
    X, y = sample(name)
    default, correct, unraised, unpruned = J48[name]
    for options, size in (
        ({"prune": False}, unpruned),
        ({"subtree_raising": False}, unraised),
        ({}, default),
    ):
        model = gw.C45Classifier(**options).fit(X, y).model_
        assert (model.n_leaves, model.n_nodes) == size, options
    assert (model.predict(X) == y.to_numpy()).sum() == correct


@pytest.mark.parametrize("name", J48)
def test_tree_matches_j48_node_for_node(name):
    with shared("examples/j48_trees.csv").open() as file:
        expected = [row for row in csv.DictReader(file) if row["dataset"] == name]
    model = gw.C45Classifier().fit(*sample(name)).model_
    tree = model.tree
    for node, row in zip(tree.preorder[1:], expected, strict=True):
        parent = tree.parent[node]
        column, branch = model.schema.columns[tree.column[parent]], node - tree.first_child[parent]
        assert (tree.depth[parent], column.name) == (int(row["depth"]), row["attribute"])
        if row["op"] == "=":
            assert column.categories[branch] == row["value"]
        else:
            assert (("<=", ">")[branch], tree.threshold[parent]) == (
                row["op"],
                pytest.approx(float(row["value"])),
            )
        assert bool(row["leaf_class"]) == (tree.n_children[node] == 0)
        if row["leaf_class"]:
            decision = model.node_decisions[node]
            assert model.classes[decision] == row["leaf_class"]
            assert tree.weight[node] == pytest.approx(float(row["weight"]), abs=0.0051)
            errors = tree.weight[node] - tree.stats[node, decision]
            assert errors == pytest.approx(float(row["errors"]), abs=0.0051)


def test_estimated_errors_are_the_published_ones():
    weights, errors = [1, 6, 9, 5, 2, 16, 6, 14, 0], [0, 0, 0, 0.5, 1, 1, 2, 5, 0]
    expected = [0.75, 1.2378, 1.2848, 1.7305, 1.7915, 2.4757, 3.3213, 6.7611, 0]
    assert estimated_errors(np.array(weights), np.array(errors)) == pytest.approx(expected, abs=1e-4)
    assert estimated_errors(6, 2) == pytest.approx(3.3213, abs=1e-4)
