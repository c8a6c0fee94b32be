"""Colours that colour-blind readers can tell apart, on light and dark backgrounds alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from glasswood.models.model import Model
from glasswood.models.tree_model import TreeModel

NEUTRAL = "#9aa3ad"
# Okabe and Ito's seven colours, then a violet and a brown.
_HUES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d9c826", "#7059c4", "#8c6d46")
# Viridis without its extremes, which would vanish against one background or the other.
RAMP = ("#53479b", "#3b62a0", "#2a7f97", "#1f9a8a", "#3db574", "#83cb4b", "#d8d225")


def _mixed(colour: str, grey: int, share: float) -> str:
    return "#" + bytes(round(part + share * (grey - part)) for part in bytes.fromhex(colour[1:])).hex()


CLASS_COLOURS = (
    *_HUES,
    *(_mixed(hue, 255, 0.5) for hue in _HUES),
    *(_mixed(hue, 40, 0.45) for hue in _HUES),
)
MAX_COLOURS = len(CLASS_COLOURS)


@dataclass(frozen=True)
class Palette:
    """A colour for each class or, with no classes, steps from the `low` prediction to the `high` one."""

    classes: list[str]
    low: float = 0.0
    high: float = 0.0

    @cached_property
    def coloured(self) -> list[int]:
        """The classes that have a colour of their own."""
        return [position for position, colour in enumerate(self.classes) if colour != NEUTRAL]

    def place(self, number: float) -> float:
        """Where a number lies on the ramp, from 0 to 1."""
        span = self.high / 2 - self.low / 2
        return min(1.0, max(0.0, (number / 2 - self.low / 2) / span)) if span > 0 else 0.5

    def colour(self, decision: float) -> str:
        if self.classes:
            return self.classes[int(decision)] if decision >= 0 else NEUTRAL
        return RAMP[min(len(RAMP) - 1, int(self.place(decision) * len(RAMP)))]


def leads_of(model: Any) -> np.ndarray:
    """What colours each node of a tree: its decision or, of a set of labels, the one that marks it out."""
    return model.node_leads if model.schema.target.is_multilabel else model.node_decisions


def _of_labels(model: Any) -> Palette:
    """A tree's colours go first to the labels that colour its leaves, and to none that no leaf predicts."""
    n_labels = len(model.schema.target.classes)
    if not isinstance(model, TreeModel):
        return Palette(_coloured(np.array(model.training.prior or np.zeros(n_labels))))
    tree: Any = model
    weights = model.tree.weight * (model.tree.n_children == 0)
    led, predicted = np.bincount(leads_of(model) + 1, weights, n_labels + 1)[1:], weights @ tree.node_sets
    colours = _coloured(np.where(led > 0, led + weights.sum(), predicted))
    return Palette([colour if shown else NEUTRAL for colour, shown in zip(colours, predicted, strict=True)])


def _coloured(weights: np.ndarray) -> list[str]:
    ranks = np.argsort(np.argsort(-weights, kind="stable"))
    return [CLASS_COLOURS[rank] if rank < MAX_COLOURS else NEUTRAL for rank in ranks]


def palette_of(model: Model) -> Palette:
    """The commonest classes get the clearest colours, and those past `MAX_COLOURS` share a grey."""
    if model.schema.target.is_multilabel:
        return _of_labels(model)
    if isinstance(model, TreeModel):
        leaves = model.tree.n_children == 0
        stats, values = model.tree.stats[leaves], model.tree.value[leaves]
    elif model.family not in ("rules", "fuzzy"):
        values = np.array([model.training.prior or [0.0] * (len(model.classes) or 1)])
        stats = values
    else:
        stats, values = map(np.array, zip(*((rule.stats, rule.value) for rule in model.rules()), strict=True))
    if not model.schema.target.is_classification:
        return Palette([], float(values.min()), float(values.max()))
    return Palette(_coloured(stats.sum(axis=0)))
