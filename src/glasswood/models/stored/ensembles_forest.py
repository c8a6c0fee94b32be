"""A forest as packed arrays. Reading one proves all that the compiled traversal takes on trust."""

import numpy as np

from glasswood.data.schema import Schema
from glasswood.models.ensembles.forest import Forest, Leaves
from glasswood.models.results import Record
from glasswood.models.stored.arrays import Packed, packed, unpacked
from glasswood.models.stored.terms import require

_LARGEST = 1e200


class _Repeating(Record, frozen=True):
    """Numbers that may repeat: the distinct ones, and the place of each item among them, or all in order."""

    values: Packed
    places: Packed | None = None


class StoredForest(Record, frozen=True):
    n_nodes: Packed
    tree_weight: Packed
    node_column: Packed
    """0 for a leaf, or one more than the column's position."""
    test_threshold: _Repeating
    test_blank: Packed
    n_categories: Packed
    """Of each test whose threshold is NaN."""
    categories: Packed
    leaf_weight: _Repeating
    leaf_n_outputs: Packed
    outputs: Packed
    values: _Repeating
    importances: Packed


def stored_forest(forest: Forest) -> StoredForest:
    is_inner, leaves = forest.column >= 0, forest.leaves
    return StoredForest(
        _narrow(forest.n_nodes),
        packed(forest.tree_weight),
        _narrow(forest.column + 1),
        _repeating(forest.threshold[is_inner]),
        packed(forest.blank[is_inner], np.uint8),
        _narrow(forest.n_routes[forest.n_routes > 0]),
        _narrow(forest.route_category),
        _repeating(leaves.weight),
        _narrow(leaves.n_outputs),
        _narrow(leaves.output),
        _repeating(leaves.value),
        packed(forest.importances),
    )


def _narrow(counts: np.ndarray) -> Packed:
    return packed(counts, np.min_scalar_type(counts.max(initial=0)))


def _repeating(numbers: np.ndarray) -> _Repeating:
    distinct, places = np.unique(numbers, return_inverse=True)
    if 2 * len(distinct) > len(numbers):
        return _Repeating(packed(numbers))
    return _Repeating(packed(distinct), _narrow(places))


def restored_forest(schema: Schema, stored: StoredForest) -> Forest:
    column = _counts(stored.node_column, None, len(schema.columns), "a test's column") - np.int32(1)
    n_nodes = _counts(stored.n_nodes, None, len(column), "a tree's size").astype(np.int64)
    is_inner, n_tests = column >= 0, int(np.count_nonzero(column >= 0))
    _check_shapes(n_nodes, is_inner)
    threshold, blank = np.full(len(column), np.nan), np.zeros(len(column), np.int8)
    threshold[is_inner] = _numbers(stored.test_threshold, n_tests)
    blank[is_inner] = _counts(stored.test_blank, n_tests, 1, "the branch for blanks")
    tree_weight = unpacked(stored.tree_weight, np.float64, (len(n_nodes),))
    require(((tree_weight > 0) & (tree_weight < 1e6)).all(), "a tree's weight is out of range")
    importances = unpacked(stored.importances, np.float64, (len(schema.columns),))
    require(((importances >= 0) & (importances <= 1)).all(), "an importance lies outside 0 to 1")
    routes = _routes(schema, stored, column, is_inner & np.isnan(threshold))
    leaves, width = _leaves(schema, stored, len(column) - n_tests), max(1, len(schema.target.classes))
    return Forest(n_nodes, tree_weight, column, threshold, blank, *routes, leaves, width, importances)


def _counts(stored: Packed, length: int | None, most: int, what: str) -> np.ndarray:
    counts = unpacked(stored, np.int64, (length,))
    require(((counts >= 0) & (counts <= min(most, 2**31 - 1))).all(), f"{what} is out of range")
    return counts.astype(np.int32)


def _numbers(stored: _Repeating, length: int) -> np.ndarray:
    if stored.places is None:
        return unpacked(stored.values, np.float64, (length,))
    distinct = unpacked(stored.values, np.float64)
    return distinct[_counts(stored.places, length, len(distinct) - 1, "the place of a number")]


def _check_shapes(n_nodes: np.ndarray, is_inner: np.ndarray) -> None:
    """Each test opens two places and each node fills one. A tree ends just when none is left open."""
    require(len(n_nodes) and n_nodes.all() and n_nodes.sum() == len(is_inner), "the trees' sizes are wrong")
    still_open = np.cumsum(2 * is_inner - 1) + np.repeat(np.arange(1, len(n_nodes) + 1), n_nodes)
    require(
        still_open.min() == 0 and np.array_equal(np.flatnonzero(still_open == 0), np.cumsum(n_nodes) - 1),
        "a tree's nodes do not form a binary tree",
    )


def _routes(
    schema: Schema, stored: StoredForest, column: np.ndarray, has_routes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    known = np.array([len(one.categories) for one in schema.columns], np.int64)[column[has_routes]]
    counts = _counts(stored.n_categories, len(known), 2**31, "a number of categories")
    require(counts.all(), "a test has neither a threshold nor categories")
    categories = _counts(stored.categories, int(counts.sum(dtype=np.int64)), 2**31, "a category")
    test = np.repeat(np.arange(len(counts)), counts)
    require((categories < known[test]).all(), "a test names a category that its column lacks")
    require(((np.diff(categories) > 0) | (np.diff(test) > 0)).all(), "a test's categories do not ascend")
    n_routes = np.zeros(len(column), np.int32)
    n_routes[has_routes] = counts
    return n_routes, categories


def _leaves(schema: Schema, stored: StoredForest, n_leaves: int) -> Leaves:
    target, width = schema.target, max(1, len(schema.target.classes))
    weight = _numbers(stored.leaf_weight, n_leaves)
    require(((weight > 0) & np.isfinite(weight)).all(), "a leaf's weight is not a positive number")
    n_outputs = _counts(stored.leaf_n_outputs, n_leaves, width, "a leaf's number of outputs")
    output = _counts(stored.outputs, int(n_outputs.sum(dtype=np.int64)), width - 1, "a leaf's output")
    value, leaf = _numbers(stored.values, len(output)), np.repeat(np.arange(n_leaves), n_outputs)
    require(((np.diff(output) > 0) | (np.diff(leaf) > 0)).all(), "a leaf's outputs do not ascend")
    least, most = (0, 1) if target.classes else (-_LARGEST, _LARGEST)
    require(((value >= least) & (value <= most)).all(), "a leaf's value is out of range")
    if target.is_classification:
        require(np.allclose(np.bincount(leaf, value, n_leaves), 1), "some probabilities do not sum to 1")
    return Leaves(weight, n_outputs, output, value)
