"""What is written and drawn on each kind of card."""

import numpy as np

from glasswood.data.table import Table
from glasswood.export.picture.distributions import Distributions, class_parts, label_parts
from glasswood.export.picture.lettering import text_width, wrap
from glasswood.export.picture.memberships import Memberships
from glasswood.export.picture.palette import Palette
from glasswood.export.picture.shapes import PADDING, Box, Face, Text
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.fuzzy.wording import variable_name
from glasswood.models.outcome import LabelOutcome, Outcome, marks, rows_text
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import label_text, percent, rough_number, visible

_NARROWEST = 124
_WIDEST = 184
_CHART_WIDTH = 136
_TITLE_SIZE = 13
_BODY_SIZE = 12
_NOTE_SIZE = 11
_SWATCH = 14
_LABELS_DRAWN = 6
_SHARE_WIDTH = 38
_WIDEST_SET = 236

Drawable = TreeModel | FuzzyModel


def tested_name(model: Drawable, node: int) -> str:
    if isinstance(model, FuzzyModel) and (edge := model.edges[model.tree.first_child[node]]):
        return variable_name(model.schema, edge)
    return visible(model.schema.columns[model.tree.column[node]].name)


class Faces:
    def __init__(self, model: Drawable, table: Table | None, palette: Palette) -> None:
        self._model, self._palette = model, palette
        self._distributions: Distributions | Memberships | None = None
        if isinstance(model, FuzzyModel):
            self._distributions = Memberships(model, table, palette)
        elif table is not None:
            self._distributions = Distributions(model, table, palette)

    def split(self, node: int, outcome: Outcome, least_width: float) -> Face:
        """The column that is tested, and how the node's rows spread."""
        face = _titled(tested_name(self._model, node), max(least_width, _CHART_WIDTH))
        _write(face, rows_text(outcome.support), "gw-note")
        if self._distributions is None or not self._distributions.draw(face, node):
            if outcome.deviation is not None:
                _write(face, f"mean {outcome.prediction_text}", "gw-note")
            self._draw_mix(face, node, outcome)
        return _finished(face)

    def leaf(self, node: int, outcome: Outcome, least_width: float) -> Face:
        """The prediction, how sure it is, and how many rows stand behind it."""
        if isinstance(outcome, LabelOutcome):
            return self._with_footer(self._labels(outcome, least_width), node, outcome)
        is_fuzzy = isinstance(self._model, FuzzyModel)
        figures = self._degrees_text(outcome) if is_fuzzy else _figures_text(outcome)
        least_width = max(least_width, min(_WIDEST, text_width(figures, _BODY_SIZE) + 2 * PADDING + 1))
        colour = self._palette.colour(self._model.node_decisions[node])
        title = outcome.prediction_text
        if self._palette.classes and not isinstance(outcome.prediction, str):
            # A bare 0 or True would say little.
            title = (
                f"{wrap(visible(self._model.schema.target.name), _NARROWEST, _TITLE_SIZE, 1)[0]} = {title}"
            )
        face = _titled(title, least_width, colour)
        if outcome.support:
            if figures:
                _write(face, figures, "gw-body")
            self._draw_mix(face, node, outcome)
            if not is_fuzzy:
                self._draw_interval(face, outcome)
            if outcome.deviation is not None:
                _write(face, f"std dev {rough_number(outcome.deviation, 3)}", "gw-note")
        return self._with_footer(face, node, outcome)

    def _labels(self, outcome: LabelOutcome, least_width: float) -> Face:
        """Each label over a bar as long as its share of the rows."""
        if not outcome.labels:
            return _titled(outcome.prediction_text, least_width)
        drawn = outcome.labels[: _LABELS_DRAWN + (len(outcome.labels) == _LABELS_DRAWN + 1)]
        names = [label_text(one.label) for one in drawn]
        if not isinstance(drawn[0].label, str):
            names = [f"label {name}" for name in names]
        wanted = max(text_width(name, _TITLE_SIZE, bold=True) for name in names) + _SHARE_WIDTH
        face = Face(round(max(_NARROWEST, least_width, min(wanted + 2 * PADDING + 1, _WIDEST_SET))), height=4)
        for name, one in zip(names, drawn, strict=True):
            face.write(wrap(name, face.inner_width - _SHARE_WIDTH, _TITLE_SIZE, 2, bold=True), "gw-title", 15)
            right = PADDING + face.inner_width
            face.texts.append(Text(right, face.height, percent(one.share), "gw-body gw-end"))
            face.height += 4
            face.boxes.append(Box(PADDING, face.height + 4, face.inner_width, 1, style="gw-axis"))
            face.bar([(self._palette.classes[one.position], one.share)], face.inner_width, 4)
            face.height += 1
        if n_more := len(outcome.labels) - len(drawn):
            _write(face, f"and {n_more:,} more labels", "gw-body")
        return face

    def _with_footer(self, face: Face, node: int, outcome: Outcome) -> Face:
        if outcome.support:
            _write(face, f"{rows_text(outcome.support)} · {percent(outcome.coverage)}", "gw-note")
        else:
            _write(face, "no training rows", "gw-note")
        cautions = marks(outcome)
        footer = " · ".join([f"Rule {self._model.tree.rule_number[node]:,}", *cautions])
        _write(face, footer, "gw-warning" if cautions else "gw-note")
        return _finished(face)

    def _degrees_text(self, outcome: Outcome) -> str:
        """A fuzzy leaf's truth level and, where it differs, what the leaf gives its class."""
        if outcome.confidence is None or outcome.probability is None:
            return ""
        truth, gives = f"{outcome.confidence:.2f}", f"{outcome.probability:.2f}"
        gives_shares = getattr(self._model, "conclusion", None) == "shares"
        return f"gives {gives}, truth {truth}" if gives_shares and gives != truth else f"truth {truth}"

    def _draw_mix(self, face: Face, node: int, outcome: Outcome) -> None:
        """The shares of the classes, the predicted one first; or the mean's place among the predictions."""
        face.height += 6
        palette = self._palette
        if isinstance(outcome, LabelOutcome):
            counts = self._model.tree.stats[node]
            face.bar(label_parts(palette, counts[palette.coloured], counts.sum()), face.inner_width, 6)
            return
        if palette.classes:
            decision = int(self._model.node_decisions[node])
            face.bar(class_parts(palette, self._model.tree.stats[node], decision), face.inner_width, 6)
            return
        mean = float(outcome.prediction)
        face.boxes.append(Box(PADDING, face.height + 2.5, face.inner_width, 1, style="gw-axis"))
        x = PADDING + palette.place(mean) * face.inner_width
        face.boxes.append(Box(x - 3, face.height, 6, 6, palette.colour(mean)))
        face.height += 6

    def _draw_interval(self, face: Face, outcome: Outcome) -> None:
        if not outcome.interval_text:
            return
        bounds = [outcome.low, outcome.high]
        places = bounds if self._palette.classes else list(map(self._palette.place, bounds))
        low, high = (PADDING + face.inner_width * np.array(places)).tolist()
        face.boxes.append(Box(low, face.height + 3, high - low, 1, style="gw-ink"))
        face.boxes.extend(Box(x - 0.5, face.height + 1.5, 1, 4, style="gw-ink") for x in (low, high))
        face.height += 4


def stub_face(n_leaves: int, weight: float, least_width: float) -> Face:
    """A card that stands for a part of the tree that is not drawn."""
    face = _titled(f"{n_leaves:,} leaves", least_width)
    _write(face, rows_text(weight), "gw-note")
    _write(face, "not drawn", "gw-note")
    return _finished(face)


def _figures_text(outcome: Outcome) -> str:
    interval = outcome.interval_text
    if outcome.confidence is None:
        return f"({interval})" if interval else "(no interval)"
    # A dash would read badly beside "<1%" or ">99%".
    joint = " to " if "<" in interval or ">" in interval else "–"
    return f"{percent(outcome.confidence)} ({interval.replace('% to ', joint)})"


def _titled(title: str, least_width: float, swatch: str = "") -> Face:
    indent = _SWATCH if swatch else 0
    wanted = text_width(title, _TITLE_SIZE, bold=True) + indent + 2 * PADDING + 1
    face = Face(round(max(_NARROWEST, least_width, min(wanted, _WIDEST))), height=5)
    if swatch:
        face.boxes.append(Box(PADDING, 10.5, 10, 10, swatch))
    face.write(wrap(title, face.inner_width - indent, _TITLE_SIZE, 4, bold=True), "gw-title", 15, indent)
    return face


def _write(face: Face, text: str, style: str) -> None:
    size = _BODY_SIZE if style == "gw-body" else _NOTE_SIZE
    face.write(wrap(text, face.inner_width, size, 3), style, size + 3)


def _finished(face: Face) -> Face:
    face.height += 8
    return face
