"""A tree as a flat list of nodes. Reading one proves all that the compiled traversal takes on trust."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from glasswood.data.schema import Column
from glasswood.errors import ModelFileError
from glasswood.models.results import Record
from glasswood.models.stored.terms import (
    Number,
    Outcome,
    Terms,
    Threshold,
    number,
    outcome_arrays,
    outcome_fields,
    require,
)
from glasswood.models.tree import BLEND, STOP, Tree
from glasswood.models.tree_model import TreeModel

_WORDS = {STOP: "stop", BLEND: "blend"}
_CODES = {word: code for code, word in _WORDS.items()}


class _Test(Record, frozen=True, tag_field="type", gc=False):
    column: str
    blank: int | Literal["stop", "blend"]


class ThresholdTest(_Test, frozen=True, tag="threshold"):
    at_most: Threshold


class BlankTest(_Test, frozen=True, tag="is-blank"):
    pass


class CategoryTest(_Test, frozen=True, tag="categories"):
    branches: list[list[str]]
    other: int | Literal["stop"]


Test = ThresholdTest | BlankTest | CategoryTest


class StoredNode(Outcome, frozen=True):
    id: int
    test: Test | None = None
    children: tuple[int, ...] = ()
    gain: Number = 0.0


class StoredTree(Record, frozen=True, tag_field="kind", tag="tree"):
    nodes: list[StoredNode]


Body = StoredTree


def stored(terms: Terms, model: TreeModel) -> Body:
    return stored_tree(terms, model.tree)


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> TreeModel:
    return TreeModel(tree=restored_tree(terms, body), **shared)


def stored_tree(terms: Terms, tree: Tree) -> StoredTree:
    outcomes = outcome_fields(terms.schema, tree.stats, tree.value, tree.weight)
    return StoredTree([StoredNode(**node_fields(terms, tree, at), **own) for at, own in enumerate(outcomes)])


def node_fields(terms: Terms, tree: Tree, node: int) -> dict[str, Any]:
    """A node's place and test, without what training found there."""
    if not tree.n_children[node]:
        return {"id": node}
    test, children = _test(terms, tree, node), tuple(tree.children(node))
    return {"id": node, "test": test, "children": children, "gain": number(float(tree.gain[node]))}


def _test(terms: Terms, tree: Tree, node: int) -> Test:
    column, threshold = terms.schema.columns[tree.column[node]], float(tree.threshold[node])
    blank = _branch_word(int(tree.blank[node]))
    if threshold == math.inf:
        return BlankTest(column.name, blank)
    if not math.isnan(threshold):
        return ThresholdTest(column.name, blank, terms.threshold(column, threshold))
    branches: list[list[str]] = [[] for _ in tree.children(node)]
    for category, branch in zip(*(part.tolist() for part in tree.routes(node)), strict=True):
        branches[branch].append(column.categories[category])
    return CategoryTest(column.name, blank, branches, _branch_word(int(tree.other[node])))


def _branch_word(branch: int) -> Any:
    return _WORDS.get(branch, branch)


def restored_tree(terms: Terms, stored: StoredTree) -> Tree:
    check_shape(stored.nodes)
    return tree_of_nodes(terms, stored.nodes, *outcome_arrays(terms.schema, stored.nodes))


def tree_of_nodes(
    terms: Terms, nodes: Sequence[Any], stats: np.ndarray, value: np.ndarray, weight: np.ndarray
) -> Tree:
    """The nodes have the fields of `node_fields`, and have passed `check_shape`."""
    tests = []
    routes: list[tuple[int, int]] = []
    for node in nodes:
        try:
            tests.append(_test_row(terms, node, routes))
        except ModelFileError as error:
            raise ModelFileError(f"at node {node.id}, {error}") from None
    threshold, *whole = np.array(tests, float).T.copy()
    n_children, column, blank, other, n_routes = (part.astype(np.int32) for part in whole)
    route_category, route_branch = np.array(routes, np.int32).reshape(-1, 2).T.copy()
    gain = np.array([node.gain for node in nodes], float)
    tree = Tree(
        n_children, column, threshold, blank, other, n_routes, route_category, route_branch,
        stats, value, weight, gain,
    )  # fmt: skip
    _check_blends(tree)
    return tree


def check_shape(nodes: list[Any]) -> None:
    """Every node but the root has one parent, which comes before it. So no walk leaves the list or loops."""
    require(nodes, "the tree has no nodes")
    next_child = 1
    for position, node in enumerate(nodes):
        after = next_child + len(node.children)
        if node.id != position or position >= next_child or node.children != tuple(range(next_child, after)):
            raise ModelFileError(f"node {position} breaks the breadth-first numbering of nodes and children")
        next_child = after
    require(next_child == len(nodes), "a node's children are missing")


def _test_row(terms: Terms, node: StoredNode, routes: list[tuple[int, int]]) -> tuple[float, ...]:
    """The threshold, then n_children, column, blank, other and n_routes. Routes are appended to `routes`."""
    test, n_children = node.test, len(node.children)
    require((test is None) == (n_children == 0), "a test and children must come together")
    if test is None:
        return math.nan, 0, -1, STOP, STOP, 0
    position, column = terms.column(test.column)
    blank = _branch(test.blank, n_children)
    if isinstance(test, CategoryTest):
        require(len(test.branches) == n_children, "each child needs one list of categories")
        own = _routes(terms, column, test)
        routes.extend(own)
        return math.nan, n_children, position, blank, _branch(test.other, n_children), len(own)
    require(n_children == 2, "the test needs two children")
    threshold = math.inf if isinstance(test, BlankTest) else terms.key(column, test.at_most)
    return threshold, n_children, position, blank, STOP, 0


def _branch(branch: int | str, n_children: int) -> int:
    if isinstance(branch, str):
        return _CODES[branch]
    require(0 <= branch < n_children, "the test names a branch that does not exist")
    return branch


def _routes(terms: Terms, column: Column, test: CategoryTest) -> list[tuple[int, int]]:
    require(column.categories, "the test names categories of a column that has none")
    routes = sorted(
        (category, branch)
        for branch, names in enumerate(test.branches)
        for category in terms.categories(column, names)
    )
    require(len(dict(routes)) == len(routes), "a category is listed twice")
    return routes


def _check_blends(tree: Tree) -> None:
    """A divided row's shares must add up, or the row would vanish from the predictions."""
    below = np.bincount(tree.parent[1:], tree.weight[1:], tree.n_nodes)
    sound = (tree.weight > 0) & (abs(below - tree.weight) <= 1e-6 * tree.weight)
    if len(unsound := np.flatnonzero((tree.blank == BLEND) & ~sound)):
        raise ModelFileError(
            f"node {unsound[0]} blends its children, but their weights do not sum to its own"
        )
