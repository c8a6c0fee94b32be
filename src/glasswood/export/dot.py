"""A model as a graph in Graphviz's DOT language."""

from collections.abc import Iterator

from glasswood.errors import ExportError
from glasswood.export.picture.palette import Palette, leads_of, palette_of
from glasswood.models.conditions import edge_labels
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.model import Model
from glasswood.models.outcome import LabelOutcome, Outcome, describe, marks, node_outcome, rows_text
from glasswood.models.rule_model import RuleModel
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import at_most, condition_text, edge_text, label_text, percent, visible

_CATEGORIES_NAMED = 12
_LONGEST_LINE = 200
"""Graphviz refuses to lay out a box that is many thousands of letters wide."""


def dot(model: Model) -> str:
    """A box for each node or rule, and each edge labelled in words."""
    if isinstance(model, FuzzyModel):
        raise ExportError(
            "A DOT graph cannot show a fuzzy model's terms. Export it to svg, or write its report."
        )
    if not isinstance(model, TreeModel | RuleModel):
        raise ExportError(f"A {type(model).__name__} is no graph. Export a tree or a rule list.")
    lines = [
        f"graph [label={dot_label(model.schema.target.name)}, labelloc=t, ordering=out, fontname=Helvetica]",
        'node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica]',
        "edge [fontname=Helvetica]",
        *(_tree_lines(model) if isinstance(model, TreeModel) else _rule_lines(model)),
    ]
    return "digraph model {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _tree_lines(model: TreeModel) -> Iterator[str]:
    tree, schema, palette = model.tree, model.schema, palette_of(model)
    for node in tree.preorder:
        outcome = node_outcome(model, node)
        if not tree.n_children[node]:
            yield f"n{node} [{_answer(palette, tree.rule_number[node], outcome, leads_of(model)[node])}]"
            continue
        name = schema.columns[tree.column[node]].name
        yield f"n{node} [label={dot_label(name, rows_text(outcome.support))}]"
        for child, condition in zip(tree.children(node), edge_labels(tree, node), strict=True):
            yield f"n{node} -> n{child} [label={dot_label(edge_text(schema, condition, _CATEGORIES_NAMED))}]"


def _rule_lines(model: RuleModel) -> Iterator[str]:
    rules, palette = model.ordered_rules, palette_of(model)
    total = sum(rule.weight for rule in rules)
    for at, rule in enumerate(rules):
        outcome = describe(model, rule.stats, rule.value, rule.weight, total)
        yield f"n{at} [{_answer(palette, rule.number, outcome, model.decide(rule.value[None])[0])}]"
        if at + 1 < len(rules):
            conditions = (condition_text(model.schema, part, _CATEGORIES_NAMED) for part in rule.conditions)
            yield f"if{at} [label={dot_label(*conditions)}]"
            yield f"if{at} -> n{at} [label=yes]"
            yield f"if{at} -> {'if' if at + 2 < len(rules) else 'n'}{at + 1} [label=no]"


def _answer(palette: Palette, number: int, outcome: Outcome, decision: float) -> str:
    support = rows_text(outcome.support)
    answer = [outcome.prediction_text]
    if isinstance(outcome, LabelOutcome) and outcome.labels:
        shares = [f"{label_text(one.label)} {percent(one.share)}" for one in outcome.labels]
        answer = at_most(shares, _CATEGORIES_NAMED)
    elif outcome.confidence is not None:
        support = f"{percent(outcome.confidence)} of {support}"
    label = dot_label(*answer, support, ", ".join([f"rule {number}", *marks(outcome)]))
    colour = palette.colour(decision)
    return f'label={label}, color="{colour}", fillcolor="{colour}33"'


def dot_label(*lines: str) -> str:
    """Graphviz reads backslash escapes and HTML entities even inside quotes."""
    short = (
        line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in map(visible, lines)
    )
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in short)
    return '"' + "\\n".join(escaped) + '"'
