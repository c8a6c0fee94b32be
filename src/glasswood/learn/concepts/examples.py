"""A table as the positive and negative examples of a concept, which both learners start from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glasswood.data.categories import text_of
from glasswood.data.origin import quoted
from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.errors import DataError, OptionError
from glasswood.learn.concepts.conflict import ConceptConflict, covered_negatives, first_conflict
from glasswood.learn.options import Options
from glasswood.learn.trees.common import class_position, training_record
from glasswood.models.concepts.axes import Hypothesis, Span
from glasswood.models.concepts.space import MOST_COLUMNS, Box, Hierarchies, Space
from glasswood.models.concepts.wording import hypothesis_text
from glasswood.models.stored.records import plain
from glasswood.models.wording import label_text, listing

MOST_STEPS = 500
"""That `--steps` records."""

_FOR = frozenset({"yes", "y", "true", "t", "1", "+", "positive", "pos"})
_AGAINST = frozenset({"no", "n", "false", "f", "0", "-1", "-", "negative", "neg"})
_LONGEST_QUOTED = 300


class Examples:
    """Making them raises `ConceptConflict` unless some conjunction fits them all."""

    def __init__(
        self,
        table: Table,
        schema: Schema,
        hierarchies: Hierarchies,
        positive: Any,
        start: Sequence[Hypothesis] = (),
    ) -> None:
        _check_columns(schema)
        self.table, self.schema, self.hierarchies, self.notes = table, schema, hierarchies, list[str]()
        self.space = Space(schema, hierarchies, start, table)
        self.rows = self.space.positions(table)
        self.positive = self._concept(positive)
        self.inside = table.targets == self.positive
        if len(covered_negatives(self.space, self.rows, self.inside)):
            raise self._conflict()

    def specialisations(self, row: int, floor: Box | None) -> Iterator[tuple[int, Span]]:
        """The widest conditions that leave a row out, yet include `floor`, each with its column."""
        point = self.rows[row]
        apart = np.ones(len(point), bool) if floor is None else (point < floor[0]) | (point > floor[1])
        for column in np.flatnonzero(apart).tolist():
            for first, last in self.space.axes[column].excluding(int(point[column])):
                if floor is None or (first <= floor[0, column] and floor[1, column] <= last):
                    yield column, (first, last)

    def worded(self, box: Box | None) -> str:
        return hypothesis_text(self.schema, None if box is None else self.space.hypothesis(box))

    def model_fields(self, learner: str, options: Options, specific: Box | None) -> dict[str, Any]:
        table, n_classes = self.table, len(self.schema.target.classes)
        others = np.bincount(table.targets[~self.inside], table.row_weights[~self.inside], n_classes)
        if not others.any():
            others = (np.arange(n_classes) != self.positive) | (n_classes == 1)
        # The model itself holds the hierarchies.
        recorded = replace(options, value_hierarchy=None, start=plain(options.start))
        return {
            "schema": self.schema,
            "training": training_record(learner, table, recorded, [], notes=tuple(self.notes)),
            "hierarchies": self.hierarchies,
            "positive": self.positive,
            "otherwise": others / others.sum(),
            "specific": None if specific is None else self.space.hypothesis(specific),
        }

    def _concept(self, named: Any) -> int | None:
        target = self.schema.target
        words = [text_of(label).casefold() for label in target.classes]
        if len(words) > 2:
            if named is None:
                raise OptionError(
                    f"A concept is one class against the rest, and {quoted(target.name)} has {len(words):,}. "
                    f"Choose one with --positive, such as --positive {quoted(target.classes[0])}."
                )
            self.notes.append("A row outside the concept is predicted to be of the commonest other class.")
        if named is not None:
            return class_position(target, named, "positive")
        if words in ([word] for word in _AGAINST):
            return None
        for place, word in enumerate(words):
            if len(words) == 1 or word in _FOR or words[1 - place] in _AGAINST:
                return place
        fitting = (
            at for at in (1, 0) if not len(covered_negatives(self.space, self.rows, self.table.targets == at))
        )
        chosen = next(fitting, 1)
        self.notes.append(f"The concept is {quoted(target.classes[chosen])}. To choose, give --positive.")
        return chosen

    def _conflict(self) -> ConceptConflict:
        positives, negative = first_conflict(self.space, self.rows, self.inside)
        places, labels, y = self.table.positions, self.schema.target.classes, self.table.targets
        numbers = listing([f"{places[row] + 1:,}" for row in positives], "and")
        least = self.worded(self.space.around(self.rows[positives]))
        least = least if len(least) <= _LONGEST_QUOTED else f"{least[:_LONGEST_QUOTED]}…"
        blanks = "A blank meets no condition, so it frees its column. " * bool(
            (self.rows[positives] < 0).any()
        )
        return ConceptConflict(
            f"No conjunction fits the examples: the version space collapses at row "
            f"{places[max(negative, *positives)] + 1:,}, counting from 1. "
            f"{'Rows' if len(positives) > 1 else 'Row'} {numbers} ({label_text(labels[y[positives[0]]])}) "
            f"and row {places[negative] + 1:,} ({label_text(labels[y[negative]])}) conflict: the narrowest "
            f"hypothesis for the former covers the latter too ({least}). {blanks}"
            "Correct one of these rows, or use --model tree, which allows noise and alternatives.",
            tuple(places[positives].tolist()),
            int(places[negative]),
        )


def narrowed(boxes: Box, column: int, span: Span) -> Box:
    """Those of the boxes that still hold something once they have this condition too."""
    boxes = boxes.copy()
    boxes[:, 0, column] = boxes[:, 0, column].clip(min=span[0])
    boxes[:, 1, column] = boxes[:, 1, column].clip(max=span[1])
    return boxes[boxes[:, 0, column] <= boxes[:, 1, column]]


def _check_columns(schema: Schema) -> None:
    if len(schema.columns) > MOST_COLUMNS:
        raise DataError(
            f"A concept is learned from up to {MOST_COLUMNS:,} columns, not {len(schema.columns):,}. "
            "Use --select N, or --model tree."
        )
    for column in schema.columns:
        if column.kind == "text":
            raise OptionError(
                f"A concept cannot test the free text in {quoted(column.name)}. Ignore the column."
            )
