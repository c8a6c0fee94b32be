"""The model itself: its tree and its rules, the first of them with the what-if form beside it."""

import heapq
import re
from collections.abc import Iterator
from typing import Any

from glasswood.export.picture import Picture, is_drawable
from glasswood.export.picture.cards import whole_text
from glasswood.export.picture.palette import leads_of
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.fuzzy.rules import ReadableFuzzyRule
from glasswood.models.outcome import MARK_MEANINGS, LabelOutcome, marks
from glasswood.models.rules import ReadableRule
from glasswood.models.strays import stray_lines
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import count_text, label_text, percent, rough_number
from glasswood.report.fuzzy import rule_words
from glasswood.report.subject import Section, Subject
from glasswood.report.what_if import what_if

MAX_RULES = 1000
_MOST_STRAY_LINES = 30
_MOST_LABELS = 30


def tree(subject: Subject) -> Iterator[Section]:
    if not is_drawable(subject.model):
        return
    picture = Picture(subject.model, subject.known_rows)
    notes = list(picture.notes)
    if subject.known_rows is not None and subject.model.n_leaves > 1:
        rows = "data's" if subject.is_training_data else "given data's"
        task = subject.model.schema.target.task
        colour = {"classification": "class", "multilabel": "label"}.get(task, "their mean")
        notes.insert(1, f"The chart at a split shows how the {rows} rows spread there, coloured by {colour}.")
    if isinstance(subject.model, FuzzyModel):
        notes.append("For the case in the form, the bold figure on a leaf is how strongly its rule fires.")
    values = {"picture": picture.foldable(), "key": picture.key, "notes": notes}
    yield Section("tree.html", values | what_if(subject), "tree", "Tree")


def rules(subject: Subject) -> Iterator[Section]:
    model = subject.model
    largest = heapq.nlargest(MAX_RULES, subject.rules, key=lambda rule: rule.weight)
    shown = [_rule_row(subject, rule) for rule in sorted(largest, key=lambda rule: rule.number)]
    used = {mark for row in shown for mark in row["marks"]}
    values = {
        "rules": shown,
        "n_rules": len(subject.rules),
        "is_ordered": not isinstance(model, TreeModel),
        "is_classification": bool(model.schema.target.classes),
        "meanings": {mark: meaning for mark, meaning in MARK_MEANINGS.items() if mark in used},
    }
    strays = _strays(model) if isinstance(model, TreeModel) and len(shown) == len(subject.rules) else []
    form = {} if is_drawable(model) else what_if(subject)
    if isinstance(model, FuzzyModel):
        values |= rule_words(model)
    elif model.schema.target.is_multilabel:
        values["lead"] = "One rule for each leaf. Its confidence is the mean share of rows with each label."
    yield Section("rules.html", {**values, "strays": strays, **form}, "rules", "Rules")


def _strays(model: TreeModel) -> list[str]:
    """The terminal's lines without their heading, a sentence that was broken in two joined again."""
    lines = re.sub(r"\n(?!if )(?=[a-z])", " ", "\n".join(map(str.strip, stray_lines(model)[1:]))).splitlines()
    left_out = len(lines) - _MOST_STRAY_LINES
    return lines[:_MOST_STRAY_LINES] + [f"… and {left_out:,} more."] * (left_out > 0)


def _rule_row(subject: Subject, rule: ReadableRule) -> dict[str, Any]:
    """Each figure is its text and the number that it sorts by."""
    outcome, model = rule.outcome, subject.model
    if outcome.deviation is None:
        fit = ("–", -1.0) if outcome.confidence is None else (percent(outcome.confidence), outcome.confidence)
    else:
        fit = (rough_number(outcome.deviation), outcome.deviation)
    if isinstance(rule, ReadableFuzzyRule) and outcome.deviation is None:
        fit = (f"{rule.truth:.2f}", rule.truth)
    is_set = isinstance(outcome, LabelOutcome)
    labels = outcome.labels if isinstance(outcome, LabelOutcome) else ()
    decision = float(leads_of(model)[rule.node] if is_set else model.decide(rule.value[None])[0])
    return {
        "number": rule.number,
        "node": rule.number - 1 if rule.node is None else rule.node,
        "conditions": [whole_text(model.schema, part) for part in rule.conditions],
        "prediction": (outcome.prediction_text, decision),
        "spread": rule.spread,
        "labels": [
            (subject.palette.classes[one.position], label_text(one.label), percent(one.share))
            for one in labels[:_MOST_LABELS]
        ],
        "n_more": len(labels[_MOST_LABELS:]),
        "colour": subject.palette.colour(decision),
        "marks": marks(outcome),
        "figures": [
            (count_text(outcome.support), outcome.support),
            (percent(outcome.coverage, 1), outcome.coverage),
            fit,
            (outcome.interval_text or "–", outcome.low if outcome.interval_text else -1e308),
        ],
    }
