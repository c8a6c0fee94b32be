"""The what-if form. The JavaScript export decides; this supplies the fields and the words for each answer."""

from collections.abc import Iterable
from datetime import date
from typing import Any

import numpy as np
from markupsafe import Markup

from glasswood.data.cells import EXACT_IN_FLOAT
from glasswood.data.schema import Column, Label
from glasswood.errors import ExportError
from glasswood.export.inputs import Input, inputs_of
from glasswood.export.picture.cards import CATEGORIES_NAMED
from glasswood.export.picture.distributions import MIN_CATEGORY_ROWS, MIN_ROWS, round_step, rounded_key
from glasswood.export.scripts import javascript
from glasswood.models.conditions import Condition
from glasswood.models.outcome import Outcome, marks, node_outcome, support_text
from glasswood.models.rules import node_paths
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import condition_text, exact_number, label_text, visible
from glasswood.report.subject import Subject

MAX_RULES = 10_000
"""A larger model's script would make the page too large to send."""
_MOST_CHOICES = 300
_NEVER_SEEN = "1.2345e300"
"""Serves as a new category among texts and among numbers."""


def what_if(subject: Subject) -> dict[str, Any]:
    """The values of what-if.html: a `form` and its `script`, or else an `excuse`."""
    model = subject.model
    if len(subject.rules) > MAX_RULES:
        return {"form": None, "excuse": f"A model of over {MAX_RULES:,} rules gets no form to try a case in."}
    try:
        # The export writes every "<" in a text as an escape, so no name can close the script element.
        script = Markup(javascript(model))
    except ExportError as error:
        return {"form": None, "excuse": f"There is no form to try a case in. {error}"}
    if not model.used_columns:
        return {"form": None, "excuse": "The model tests no column, so every case gets the same answer."}
    classes = zip(model.schema.target.classes, subject.palette.classes, strict=True)
    form = {
        "target": visible(model.schema.target.name),
        "fields": [_field(subject, index, source) for index, source in _in_order_of_use(subject)],
        "classes": [
            {"key": _key(label), "text": label_text(label), "colour": colour} for label, colour in classes
        ],
        "nodes": _nodes(subject),
    }
    return {"form": form, "script": script}


def _key(label: Label) -> Label:
    """JSON would round a large integer."""
    return str(label) if isinstance(label, int) and abs(label) >= EXACT_IN_FLOAT else label


def _in_order_of_use(subject: Subject) -> list[tuple[int, Input]]:
    model = subject.model
    if isinstance(model, TreeModel):
        tested = model.tree.column[model.tree.n_children > 0].tolist()
    else:
        tested = [condition.column for rule in subject.rules for condition in rule.conditions]
    inputs = inputs_of(model)
    return [(index, inputs[index]) for index in dict.fromkeys(tested)]


def _field(subject: Subject, index: int, source: Input) -> dict[str, Any]:
    column = source.column
    typical = None if subject.table is None else _typical_key(column, subject.table.column(index))
    values = list(column.categories)
    for number, position in (source.numbers or {}).items():
        values[position] = str(number)
    field = {"column": index, "name": column.name, "label": visible(column.name), "type": "text", "start": ""}
    if 0 < len(values) <= _MOST_CHOICES:
        choices = [("", "(blank)"), *zip(values, map(visible, column.categories), strict=True)]
        choices += [(_NEVER_SEEN, "(something else)")] * (column.kind == "categorical")
        return field | {"choices": choices, "start": 0 if typical is None else int(typical) + 1}
    if column.kind == "date":
        field["type"] = "datetime-local" if column.has_time else "date"
    value = None if typical is None else column.value_of(typical)
    if isinstance(value, date):
        field["start"] = value.isoformat()[:19] if column.has_time else value.isoformat()[:10]
    elif value is not None:
        field["start"] = value if isinstance(value, str) else exact_number(value)
    return field


def _typical_key(column: Column, keys: np.ndarray) -> float | None:
    """The commonest category or the rounded median, where enough rows stand behind it."""
    keys = keys[np.isfinite(keys)]
    if len(keys) < MIN_ROWS or column.wide:
        return None
    if column.categories:
        counts = np.bincount(keys[keys >= 0].astype(np.intp), minlength=1)
        return float(counts.argmax()) if counts.max() >= MIN_CATEGORY_ROWS else None
    low, median, high = np.quantile(keys, [0.25, 0.5, 0.75], method="lower").tolist()
    spread = high / 4 - low / 4
    if not 1e-290 < spread < 1e290:
        # Half of the rows share the value, unless it is too extreme to round.
        return median if low == high else None
    return rounded_key(column, median, round_step(spread))


def _nodes(subject: Subject) -> list[Any]:
    """For each node that the export can name: its parent, the conditions that it adds, and its outcome."""
    model = subject.model

    def words(parent: int, conditions: Iterable[Condition], outcome: Outcome, rule: int) -> Any:
        reasons = [(part.column, condition_text(model.schema, part, CATEGORIES_NAMED)) for part in conditions]
        evidence = "; ".join([support_text(outcome), *marks(outcome)])
        answer = outcome.prediction_text
        return {"parent": parent, "conditions": reasons, "rule": rule, "answer": answer, "evidence": evidence}

    if not isinstance(model, TreeModel):
        return [words(-1, rule.conditions, rule.outcome, rule.number) for rule in subject.rules]
    tree = model.tree
    nodes = [None] * tree.n_nodes
    for node, path in node_paths(tree):
        parent = int(tree.parent[node])
        newest = (condition for condition in path if condition.column == tree.column[parent])
        nodes[node] = words(parent, newest, node_outcome(model, node), int(tree.rule_number[node]))
    return nodes
