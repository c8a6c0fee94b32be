"""Which nodes of a tree are drawn, as which cards, under which edges."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.export.picture.faces import Drawable, Faces, stub_face, tested_name
from glasswood.export.picture.lettering import text_width, wrap
from glasswood.export.picture.palette import NEUTRAL, Palette, leads_of
from glasswood.export.picture.shapes import LABEL_SIZE, Card, Edge
from glasswood.models import wording
from glasswood.models.conditions import Condition, OneOf, edge_labels, merged
from glasswood.models.fuzzy import wording as fuzzy_wording
from glasswood.models.fuzzy.conditions import Is
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.outcome import marks, node_outcome, support_text
from glasswood.models.tree import Tree

MAX_LEAVES = 1000
MAX_DEPTH = 40
MAX_BRANCHES = 60
"""Past these limits, the parts with the fewest rows become cards that say what is not drawn."""

CATEGORIES_NAMED = 30
_FULL_THICKNESS = 30
_LABEL_WIDTH = 136
_LABEL_LINES = 3
_LABEL_PADDING = 16


def cards_of(model: Drawable, table: Table | None, palette: Palette) -> list[Card]:
    """The cards in breadth-first order, not yet placed."""
    maker = _CardMaker(model, table, palette)
    cards = [maker.card([0], None, is_root=True)]
    paths: list[tuple[Condition, ...]] = [()]
    # The list grows as it is read.
    for position, card in enumerate(cards):
        for nodes, condition in _branches(model, card.node) if card.kind == "split" else ():
            if condition is None or isinstance(condition, Is):
                paths.append(())
            else:
                paths.append(merged((*paths[position], condition)))
                condition = _narrowed(condition, paths[-1])
            child = maker.card(nodes, condition)
            child.parent, child.depth = position, card.depth + 1
            card.children.append(len(cards))
            cards.append(child)
    return cards


def _narrowed(condition: Condition, path: tuple[Condition, ...]) -> Condition:
    """Without the categories and blanks that an earlier test of the same column turned away."""
    (whole,) = (part for part in path if part.column == condition.column)
    names_categories = isinstance(condition, OneOf) and condition.categories
    return whole if names_categories else replace(condition, blank=whole.blank)


class _CardMaker:
    def __init__(self, model: Drawable, table: Table | None, palette: Palette) -> None:
        self._model, self._palette = model, palette
        self._faces = Faces(model, table, palette)
        self._opened = _splits_within_limits(model.tree)
        self._n_leaves = model.tree.summed_upward((model.tree.n_children == 0).astype(np.int64))

    def card(self, nodes: list[int], condition: Condition | Is | None, is_root: bool = False) -> Card:
        """The card for one node, or for all the branches that a split has too many of."""
        model, tree = self._model, self._model.tree
        node = nodes[0] if len(nodes) == 1 else -1
        weight, n_leaves = float(tree.weight[nodes].sum()), int(self._n_leaves[nodes].sum())
        colour = NEUTRAL if node < 0 else self._palette.colour(leads_of(model)[node])
        lines = _label(model, condition) if condition else [f"{len(nodes):,} more branches"]
        edge = None if is_root else _edge(lines, weight / tree.weight[0], colour)
        width = edge.width if edge else 0
        where = f"{whole_text(model.schema, condition)}: " if condition else ""
        make = partial(Card, node, weight, n_leaves, edge)
        if node < 0 or (tree.n_children[node] and not self._opened[node]):
            return make("stub", stub_face(n_leaves, weight, width), f"{where}{n_leaves:,} leaves, not drawn")
        outcome = node_outcome(model, node)
        answer = f"{outcome.prediction_text} ({support_text(outcome)}), node {node}"
        if tree.n_children[node]:
            name = tested_name(model, node)
            return make(
                "split", self._faces.split(node, outcome, width), f"{where}test {name}; so far {answer}"
            )
        face = self._faces.leaf(node, outcome, width)
        return make("leaf", face, f"{where}predict {answer}", colour, marks(outcome))


def _splits_within_limits(tree: Tree) -> np.ndarray:
    splits = np.flatnonzero((tree.n_children > 0) & (tree.depth < MAX_DEPTH))
    splits = splits[np.argsort(-tree.weight[splits], kind="stable")]
    n_ends = 1 + np.cumsum(np.minimum(tree.n_children[splits], MAX_BRANCHES) - 1)
    opened = np.zeros(tree.n_nodes, bool)
    opened[splits[n_ends <= MAX_LEAVES]] = True
    return opened


def _branches(model: Drawable, node: int) -> list[tuple[list[int], Condition | Is | None]]:
    tree = model.tree
    children = tree.children(node)
    conditions: Sequence[Condition | Is | None] = (
        model.edges[children.start : children.stop]
        if isinstance(model, FuzzyModel)
        else edge_labels(tree, node)
    )
    if len(children) <= MAX_BRANCHES:
        return [([child], condition) for child, condition in zip(children, conditions, strict=True)]
    heaviest = np.argsort(-tree.weight[children], kind="stable")
    drawn, rest = sorted(heaviest[: MAX_BRANCHES - 1].tolist()), heaviest[MAX_BRANCHES - 1 :] + children[0]
    return [*(([children[branch]], conditions[branch]) for branch in drawn), (rest.tolist(), None)]


def whole_text(schema: Schema, condition: Condition | Is) -> str:
    if isinstance(condition, Is):
        return fuzzy_wording.condition_text(schema, condition, CATEGORIES_NAMED)
    return wording.condition_text(schema, condition, CATEGORIES_NAMED)


def _label(model: Drawable, condition: Condition | Is) -> list[str]:
    """The condition, naming as many of its categories as fit."""
    for limit in (CATEGORIES_NAMED, 8, 6, 4, 3, 2, 1):
        if isinstance(condition, Is):
            text = fuzzy_wording.edge_text(model.schema, condition, limit)
        else:
            text = wording.edge_text(model.schema, condition, limit)
        if len(lines := wrap(text, _LABEL_WIDTH, LABEL_SIZE, _LABEL_LINES + 1)) <= _LABEL_LINES:
            break
    return lines


def _edge(lines: list[str], share: float, colour: str) -> Edge:
    width = max(text_width(line, LABEL_SIZE) for line in lines) + _LABEL_PADDING
    return Edge(lines, round(width), max(1.0, float(share) * _FULL_THICKNESS), colour)
