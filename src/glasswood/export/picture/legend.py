"""The key to a picture's colours and marks."""

from glasswood.export.picture.faces import Drawable
from glasswood.export.picture.lettering import text_width, wrap
from glasswood.export.picture.palette import MAX_COLOURS, NEUTRAL, RAMP, Palette
from glasswood.export.picture.shapes import PADDING, Box, Card, Face, Text
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.outcome import MARK_MEANINGS
from glasswood.models.outline import threshold_lines
from glasswood.models.wording import label_text, rough_number

_SIZE = 12
_LONGEST_NAME = 260


def colour_key(model: Drawable, palette: Palette) -> list[tuple[list[str], str]]:
    """Colours, each with what it stands for."""
    if not palette.classes:
        return [(list(RAMP), f"{rough_number(palette.low)} to {rough_number(palette.high)}")]
    classes = zip(palette.classes, model.schema.target.classes, strict=True)
    key = [([colour], label_text(label)) for colour, label in classes if colour != NEUTRAL]
    if model.schema.target.is_multilabel:
        return [*key, ([NEUTRAL], "other labels, or none")]
    return key + [([NEUTRAL], "rarer classes")] * (len(palette.classes) > MAX_COLOURS)


def reading_notes(model: Drawable, cards: list[Card]) -> list[str]:
    """Sentences on how to read this picture."""
    target = model.schema.target
    figures = (
        "the share of its training rows that it gets right, with a 95% interval"
        if target.is_classification
        else "its prediction, with a 95% interval for the mean of its training rows"
    )
    notes = [f"A leaf gives {figures}, then the number of those rows and their share of all."]
    if isinstance(model, FuzzyModel):
        notes = _fuzzy_notes(model, cards)
    elif target.is_multilabel:
        notes = [
            "A leaf gives its labels, each with the share of its training rows that carry it, then the "
            "number of those rows and their share of all. It has the colour of the label that marks it out.",
            *threshold_lines(model),
        ]
    if len(cards) > 1:
        notes.insert(0, "A branch is as thick as its rows.")
    shown = {mark for card in cards for mark in card.marks}
    notes += [f"“{mark}”: {meaning}." for mark, meaning in MARK_MEANINGS.items() if mark in shown]
    n_drawn = sum(card.kind == "leaf" for card in cards)
    if n_drawn < model.n_leaves:
        notes.append(
            f"The tree is too large to draw whole: {n_drawn:,} of its {model.n_leaves:,} leaves are here."
        )
    return notes


def _fuzzy_notes(model: FuzzyModel, cards: list[Card]) -> list[str]:
    notes = ["A row goes down every branch to a degree, and counts by that degree."]
    if any(card.face.lines for card in cards):
        notes.append("The lines at a split are the degrees of its branches, from 0 to 1.")
    if not model.schema.target.is_classification:
        return [*notes, "The prediction is the mean of the leaves' numbers, weighted by degree."]
    notes.append("A leaf's truth is how far its training rows have its class.")
    if model.training.learner == "fuzzy":
        notes.append("What it gives is the tuned degree with which it speaks for that class.")
    return notes


def legend_face(title: str, key: list[tuple[list[str], str]], notes: list[str], width: float) -> Face:
    """The heading of a picture that stands alone."""
    face = Face(width, height=10)
    face.write(wrap(title, face.inner_width, 15, 3, bold=True), "gw-heading", 18)
    x = face.width
    for colours, meaning in key:
        (name,) = wrap(meaning, _LONGEST_NAME, _SIZE, 1)
        indent = 10 * len(colours) + 5
        if x + indent + text_width(name, _SIZE) > face.width - PADDING:
            x, face.height = PADDING, face.height + 19
        face.boxes += [Box(x + 10 * at, face.height - 9, 10, 10, colour) for at, colour in enumerate(colours)]
        face.texts.append(Text(x + indent, face.height, name, "gw-body"))
        x += indent + text_width(name, _SIZE) + 16
    face.height += 4
    face.write(wrap(" ".join(notes), face.inner_width, 11, 12), "gw-note", 14)
    return face
