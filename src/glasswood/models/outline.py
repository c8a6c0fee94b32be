"""A model as plain text for the terminal: its tree, or its rules."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Any

import numpy as np
from rich.cells import cell_len

from glasswood.models.conditions import edge_labels
from glasswood.models.fuzzy import wording as fuzzy_wording
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.fuzzy.notes import closing_lines
from glasswood.models.model import Model
from glasswood.models.outcome import MARK_MEANINGS, LabelOutcome, Outcome, marks, node_outcome
from glasswood.models.rules import ReadableRule
from glasswood.models.strays import stray_lines
from glasswood.models.tree import Tree
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import condition_text, count_text, percent, rough_number, visible

_LEVELS_A_SECTION = 12
"""A deeper subtree starts again at the margin, or a chain's indentation would grow with its depth squared."""
_CATEGORIES_NAMED = 8
_LABELS_NAMED = 8
_WIDEST_BRANCH = 64
"""After a longer branch, the figures go on a line of their own."""
_LINES_AROUND_TREE = 5

Drawable = TreeModel | FuzzyModel


def tree_text(model: Model, max_lines: int | None = None) -> str:
    """The tree, with each node's number and each leaf's figures. A rule list gives its rules.

    Past `max_lines`, the subtrees with the fewest rows are folded into one line each.
    """
    if not isinstance(model, Drawable) or (isinstance(model, FuzzyModel) and model.simplified):
        return rules_text(model, max_lines)
    tree = model.tree
    room = None if max_lines is None else max(2, max_lines - _LINES_AROUND_TREE)
    opened = _opened(tree, room)
    lines, outcomes = _tree_lines(model, opened)
    # Each pass folds more, to make up for the branches that took two lines.
    allowance = room
    while room and allowance and len(lines) > room + 1 and opened.sum() > 1:
        allowance = max(1, min(allowance - 1, allowance * room // len(lines)))
        opened = _opened(tree, allowance)
        lines, outcomes = _tree_lines(model, opened)
    notes = [*threshold_lines(model), *_legend(outcomes)]
    if room and (len(lines) > room + 1 or opened.sum() < tree.n_nodes - tree.n_leaves):
        lines = lines[: room + 1]
        notes.insert(0, f"This is the top of a tree of {tree.n_leaves:,} leaves.")
    if isinstance(model, FuzzyModel):
        notes = [*notes, *[""] * bool(notes), *closing_lines(model)][:max_lines]
    return "\n".join([*lines, *([""] if notes else []), *notes]).rstrip("\n")


def rules_text(model: Model, max_lines: int | None = None) -> str:
    """If-then rules that give the model's answer for every row, with their support and confidence."""
    rules = model.rules()
    lines = []
    if not isinstance(model, Drawable) and len(rules) > 1:
        lines += ["The first rule that applies decides.", ""]
    for rule in rules:
        lines += [*_rule_lines(rule), ""]
    if isinstance(model, TreeModel) and (strays := stray_lines(model)):
        lines += [*strays, ""]
    if isinstance(model, FuzzyModel):
        lines += closing_lines(model)
    lines += [*threshold_lines(model), *_legend(rule.outcome for rule in rules)]
    if max_lines is not None and len(lines) > max_lines:
        between_rules = [place + 1 for place, line in enumerate(lines[: max(0, max_lines - 1)]) if not line]
        lines = [*lines[: max(between_rules, default=0)], f"… and so on, {len(rules):,} rules in all."]
    return "\n".join(lines).rstrip("\n")


def _rule_lines(rule: ReadableRule) -> Iterator[str]:
    yield f"Rule {rule.number}  ({rule.evidence})"
    for place, condition in enumerate(rule.condition_texts):
        yield f"  {' and' if place else '  if'} {condition}"
    spread = f"  ({rule.spread})" if rule.spread else ""
    yield f"  then {rule.conclusion}{spread}" if rule.conditions else f"  {rule.text}"


def threshold_lines(model: Any) -> list[str]:
    """How a multi-label tree gets from the shares that it shows to its sets. Other models have none."""
    if not model.schema.target.is_multilabel:
        return []
    smoothing = ["A score is a share, pulled toward the branch above where rows are few."]
    parents = ["A predicted label brings its parent, however small the parent's own share."]
    return [
        str(model.thresholds),
        *smoothing * bool(model.smoothing),
        *parents * model.hierarchy.binds_labels,
    ]


def _legend(outcomes: Iterable[Outcome]) -> list[str]:
    used = {mark for outcome in outcomes for mark in marks(outcome)}
    return [f"{mark}: {meaning}." for mark, meaning in MARK_MEANINGS.items() if mark in used]


def _opened(tree: Tree, room: int | None) -> np.ndarray:
    """The nodes whose branches are shown: the root, then the heaviest that fit."""
    if room is None:
        return tree.n_children > 0
    opened = np.zeros(tree.n_nodes, bool)
    waiting, n_lines = [(0.0, 0)], 1
    while waiting:
        _, node = heapq.heappop(waiting)
        n_children = int(tree.n_children[node])
        if n_children and (node == 0 or n_lines + n_children <= room):
            opened[node] = True
            n_lines += n_children
            for child in tree.children(node):
                heapq.heappush(waiting, (-tree.weight[child], child))
    return opened


def _edge_texts(model: Drawable, node: int) -> list[str]:
    if isinstance(model, TreeModel):
        conditions = edge_labels(model.tree, node)
        return [condition_text(model.schema, one, _CATEGORIES_NAMED) for one in conditions]
    edges = (model.edges[child] for child in model.tree.children(node))
    return [fuzzy_wording.condition_text(model.schema, one, _CATEGORIES_NAMED) for one in edges if one]


def _branches(model: Drawable, opened: np.ndarray) -> Iterator[tuple[int, str, str, bool]]:
    """In reading order: a node, its branch as drawn, the guides below it, and whether it ends the drawing."""
    tree = model.tree
    sections = deque([0])
    while sections:
        top = sections.popleft()
        pending = [(top, f"node {top}, continued" if top else "all rows", "")]
        while pending:
            node, branch, guides = pending.pop()
            if opened[node] and tree.depth[node] - tree.depth[top] == _LEVELS_A_SECTION:
                sections.append(node)
                yield node, f"{branch} (continued below)", guides, False
                continue
            yield node, branch, guides, not opened[node]
            if opened[node]:
                children = tree.children(node)
                for child, text in zip(children[::-1], _edge_texts(model, node)[::-1], strict=True):
                    joint, below = ("└─ ", "   ") if child == children[-1] else ("├─ ", "│  ")
                    pending.append((child, guides + joint + text, guides + below))


def _tree_lines(model: Drawable, opened: np.ndarray) -> tuple[list[str], list[Outcome]]:
    tree, target = model.tree, model.schema.target
    n_leaves = tree.summed_upward((tree.n_children == 0).astype(np.int64))
    is_fuzzy = isinstance(model, FuzzyModel)
    spread = ("truth" if is_fuzzy else "share") if target.is_classification else "± sd"
    rows = [["node", "", f"  {visible(target.name)}", spread, "rows", ""]]
    if target.is_multilabel:
        rows = [["node", "", "", "", "rows", f"  {visible(target.name)}, each with its share of the rows"]]
    outcomes = []
    for node, branch, guides, is_end in _branches(model, opened):
        if not is_end:
            rows.append([str(node), branch, "", "", "", ""])
            continue
        outcome = node_outcome(model, node)
        if tree.n_children[node]:
            answer, cautions = f"… {n_leaves[node]:,} leaves", ""
        else:
            outcomes.append(outcome)
            answer, cautions = f"→ {_answer_text(outcome)}", ", ".join(marks(outcome))
        if target.is_multilabel:
            # Sets vary too much in length for figures to follow them.
            figures = ["", "", count_text(outcome.support), f"{answer}  ({cautions})" if cautions else answer]
        else:
            spread = "" if tree.n_children[node] else _spread_text(outcome, is_fuzzy)
            figures = [answer, spread, count_text(outcome.support), cautions]
        if cell_len(branch) > _WIDEST_BRANCH:
            rows += [[str(node), branch, "", "", "", ""], ["", guides, *figures]]
        else:
            rows.append([str(node), branch, *figures])
    return _aligned(rows), outcomes


def _answer_text(outcome: Outcome) -> str:
    shares = outcome.shares_text(_LABELS_NAMED) if isinstance(outcome, LabelOutcome) else ""
    return shares or outcome.prediction_text


def _spread_text(outcome: Outcome, is_fuzzy: bool) -> str:
    if is_fuzzy and outcome.confidence is not None:
        return fuzzy_wording.degree_text(outcome.confidence)
    if outcome.deviation is not None and outcome.support:
        return rough_number(outcome.deviation, 3)
    return "" if outcome.confidence is None else percent(outcome.confidence)


def _aligned(rows: list[list[str]]) -> list[str]:
    """Node numbers and figures to the right of their columns, words to the left."""
    with_figures = [row for row in rows if row[4]]
    widths = [max(cell_len(row[place]) for row in with_figures) for place in range(len(rows[0]))]
    widths[0] = max(len(row[0]) for row in rows)
    is_shown = [bool(width) or place not in (2, 3) for place, width in enumerate(widths)]
    lines = []
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (gaps[at] + cell if at in (0, 3, 4) else cell + gaps[at] for at, cell in enumerate(row))
        lines.append("  ".join(compress(cells, is_shown)).rstrip())
    return lines
