"""What a fuzzy model adds to the page: its terms over the data, and words for rules that fire by degrees."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from glasswood.data.schema import Column
from glasswood.export.fuzzy.form import lowered
from glasswood.export.picture.cards import CATEGORIES_NAMED
from glasswood.export.picture.distributions import MIN_ROWS, rounded_key, tick_text
from glasswood.export.picture.lettering import wrap
from glasswood.export.picture.memberships import bin_edges, bins_of, outline
from glasswood.export.picture.palette import NEUTRAL, RAMP
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.fuzzy.notes import inference_sentences
from glasswood.models.fuzzy.terms import Term
from glasswood.models.fuzzy.wording import condition_text, term_text
from glasswood.models.wording import visible
from glasswood.report.plots import Axis, Plot, number_axis
from glasswood.report.subject import Section, Subject

_MOST_PLOTS = 24
_TALLEST_BAR = 0.9
_LONGEST_TICK = 70


def terms(subject: Subject) -> Iterator[Section]:
    model = subject.model
    if not isinstance(model, FuzzyModel):
        return
    graded = [index for index in model.used_columns if model.terms.get(index)]
    graded.sort(key=lambda index: -model.importances[index])
    figures = []
    for place, index in enumerate(graded):
        column, own = model.schema.columns[index], model.terms[index]
        keys = np.zeros(0) if subject.table is None else subject.table.column(index)
        weights = None if subject.table is None else subject.table.row_weights
        colours = [RAMP[round(at)] for at in np.linspace(len(own) < len(RAMP), len(RAMP) - 1, len(own))]
        figures.append(
            {
                "name": visible(column.name),
                "plot": _plot(column, own, colours, keys, weights) if place < _MOST_PLOTS else None,
                "terms": [
                    (colour, visible(term.name), term_text(column, term))
                    for colour, term in zip(colours, own, strict=True)
                ],
            }
        )
    has_spans = any(
        isinstance(one.term, Term) and one.term not in model.terms[one.column] for one in model.conditions
    )
    if figures:
        has_bars = subject.table is not None and subject.table.n_rows >= MIN_ROWS
        values = {"figures": figures, "has_bars": has_bars, "has_spans": has_spans}
        yield Section("terms.html", values, "terms", "Terms")


def _plot(
    column: Column, own: tuple[Term, ...], colours: list[str], keys: np.ndarray, weights: np.ndarray | None
) -> Plot | None:
    edges = bin_edges(column, own, keys)
    if edges is None:
        return None
    degrees = Axis("Degree", [(0.0, "0"), (0.5, "0.5"), (1.0, "1")])
    plot = Plot(visible(column.name), "", _axis(column, edges), degrees)
    if np.isfinite(keys).sum() >= MIN_ROWS:
        sizes = np.bincount(bins_of(keys, edges), weights, len(edges))[:-1]
        heights = np.repeat(_TALLEST_BAR * sizes / sizes.max(), 2)
        plot.line(zip(np.repeat(edges, 2), [0, *heights, 0], strict=True), "band", NEUTRAL)
    for term, colour in zip(own, colours, strict=True):
        plot.line(zip(*outline(term, plot.x.ticks[0][0], plot.x.ticks[-1][0]), strict=True), "curve", colour)
    return plot


def _axis(column: Column, edges: np.ndarray) -> Axis:
    low, high = float(edges[0]), float(edges[-1])
    if column.categories:
        names = (wrap(visible(name), _LONGEST_TICK, 11, 1)[0] for name in column.categories)
        return Axis("", [(low, ""), *enumerate(names), (high, "")])
    if column.kind == "date":
        step = float(edges[1] - edges[0])
        places = (low, low / 2 + high / 2, high)
        return Axis("", [(key, tick_text(column, rounded_key(column, key, step))) for key in places])
    return number_axis("", [low, high])


def rule_words(model: FuzzyModel) -> dict[str, Any]:
    """What rules.html says differently of fuzzy rules."""
    has_classes = model.schema.target.is_classification
    return {
        "lead": "All the rules that fire share the answer, and a row counts by its degree.",
        "figure_names": ["Rows", "Share of all", "Truth" if has_classes else "Std deviation"],
        "how": inference_sentences(model),
    }


def form_words(subject: Subject, model: FuzzyModel) -> dict[str, Any]:
    """What the what-if form needs to word an answer. The conditions are in the order of the export's."""
    form, parents = lowered(model), model.tree.parent.tolist()
    nodes: list[Any] = [{"parent": parent} for parent in parents]
    if model.simplified is not None:
        nodes = [{"parent": -1} for _ in range(max(model.n_nodes, model.n_rules))]
    for rule, conditions in zip(subject.rules, form.rules, strict=True):
        nodes[rule.number - 1 if rule.node is None else rule.node] |= {
            "rule": rule.number,
            "conditions": conditions,
            "answer": rule.outcome.prediction_text,
            "spread": getattr(rule, "spread", ""),
        }
    return {
        "nodes": nodes,
        "conditions": [
            (one.column, condition_text(model.schema, one, CATEGORIES_NAMED)) for one in form.conditions
        ],
        "adds_up": model.inference == "sum-product",
        "fallback": model.fallback_text,
    }
