"""Builds trees from parts of others."""

from dataclasses import fields

import numpy as np

from glasswood.jit import kernel
from glasswood.models.tree import Tree


def in_breadth_first_order(
    first_child: np.ndarray, n_children: np.ndarray, stands_in: np.ndarray
) -> np.ndarray:
    """The places reached from the root, where the node `stands_in[place]` supplies each one's children."""
    order = np.empty(len(stands_in), np.int64)
    first, counts, standing = (
        np.ascontiguousarray(part, np.int64) for part in (first_child, n_children, stands_in)
    )
    return order[: _visit(first, counts, standing, order)]


@kernel
def _visit(first_child: np.ndarray, n_children: np.ndarray, stands_in: np.ndarray, order: np.ndarray) -> int:
    order[0], n_visited, n_queued = 0, 0, 1
    while n_visited < n_queued:
        node = stands_in[order[n_visited]]
        for branch in range(n_children[node]):
            order[n_queued] = first_child[node] + branch
            n_queued += 1
        n_visited += 1
    return n_queued


def with_subtree(tree: Tree, node: int, subtree: Tree) -> Tree:
    """The tree with another in the place of a node and all below it."""
    joined = Tree(
        *(np.concatenate([getattr(part, f.name) for part in (tree, subtree)]) for f in fields(Tree))
    )
    stands_in = np.arange(joined.n_nodes)
    stands_in[node] = tree.n_nodes
    first_child = np.concatenate((tree.first_child, subtree.first_child + tree.n_nodes))
    nodes = stands_in[in_breadth_first_order(first_child, joined.n_children, stands_in)]
    return joined.gather(nodes, joined.n_children[nodes] == 0)
