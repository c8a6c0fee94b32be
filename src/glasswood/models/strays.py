"""What a tree does with the rows that meet none of its rules as they are printed."""

import numpy as np

from glasswood.models.conditions import OneOf
from glasswood.models.outcome import node_outcome
from glasswood.models.rules import node_paths
from glasswood.models.tree import BLEND, STOP, Tree
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import condition_text, listing, visible

_COLUMNS_NAMED = 8


def stray_lines(model: TreeModel) -> list[str]:
    """The lines that complete the rules, so that together they equal the tree."""
    lines = [*_blend_lines(model), *_fallback_lines(model), *_stop_lines(model)]
    return ["Rows that meet no rule", *(f"  {line}" for line in lines)] if lines else []


def _names(model: TreeModel, nodes: np.ndarray) -> str:
    columns = np.unique(model.tree.column[nodes])
    return listing([visible(model.schema.columns[column].name) for column in columns], limit=_COLUMNS_NAMED)


def _blend_lines(model: TreeModel) -> list[str]:
    if not (model.tree.blank == BLEND).any():
        return []
    return [
        "A blank meets the conditions on its column in part: the row gets the average of the rules",
        "that remain, each branch counting by its training rows.",
    ]


def _fallback_lines(model: TreeModel) -> list[str]:
    """The branches for values that training never had, which the wording of a condition leaves out."""
    tree = model.tree
    had_blanks = np.array([column.has_blanks for column in model.schema.columns] + [True])[tree.column]
    lines = []
    for what, branches, unsaid in (
        ("A blank", tree.blank, ~had_blanks),
        ("A new category", tree.other, tree.n_routes > 0),
    ):
        nodes = np.flatnonzero(unsaid & (branches >= 0))
        if len(nodes):
            heaviest = all(_is_heaviest(tree, node, branches[node]) for node in nodes.tolist())
            way = (
                "the side that had more training rows" if heaviest else "a fixed side, which `explain` shows"
            )
            lines.append(f"{what} in {_names(model, nodes)} takes, at each test, {way}.")
    return lines


def _is_heaviest(tree: Tree, node: int, branch: int) -> bool:
    weights = tree.weight[tree.children(node)]
    return bool(weights[branch] == weights.max())


def _stop_lines(model: TreeModel) -> list[str]:
    """A rule for each test at which a row can stop."""
    tree, schema = model.tree, model.schema
    blank_stops = (tree.n_children > 0) & (tree.blank == STOP)
    other_stops = (tree.n_children > 0) & np.isnan(tree.threshold) & (tree.other == STOP)
    if not (blank_stops | other_stops).any():
        return []
    lines = []
    for node, path in node_paths(tree):
        column = int(tree.column[node])
        # An earlier test of the same column may have turned such rows away.
        earlier = next((condition for condition in path if condition.column == column), None)
        cases = ["blank"] * bool(blank_stops[node] and (earlier is None or earlier.blank))
        if other_stops[node] and not (
            isinstance(earlier, OneOf)
            and not earlier.negated
            and earlier.categories <= set(tree.routes(node)[0].tolist())
        ):
            cases.append("a category with no rule here")
        if cases:
            parts = [condition_text(schema, condition) for condition in path]
            parts.append(f"{visible(schema.columns[column].name)} is {listing(cases)}")
            answer = node_outcome(model, node).prediction_text
            lines.append(f"if {' and '.join(parts)} then {visible(schema.target.name)} = {answer}")
    return lines
