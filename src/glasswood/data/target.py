"""The column to predict and the row weights, which together decide the rows that count."""

from dataclasses import replace
from typing import Literal

import numpy as np

from glasswood.data.categories import folded, merge, text_of
from glasswood.data.cells import Cells, Labels, Moments, Numbers, any_nan, as_labels
from glasswood.data.columns import match_categories
from glasswood.data.interpret import as_numbers, interpret
from glasswood.data.numbers import is_blank_word, looks_like_number
from glasswood.data.origin import Origin, counted, listed, quoted, quoted_list
from glasswood.data.schema import Target
from glasswood.errors import NoRowsError, OptionError

Task = Literal["classification", "regression", "multilabel"]

MOST_NUMBERED_CLASSES = 20


def weights_of(cells: Cells, name: str, origin: Origin) -> np.ndarray | None:
    weights = as_numbers(cells, name, origin, strays="none").floats()
    if len(invalid := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        row = int(invalid[0])
        found = "blank" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise origin.error(
            f"The weight in {quoted(name)} is {found}. Weights must be finite, 0 or more.", row
        )
    if len(weights) and not weights.any():
        problem = f"Every weight in {quoted(name)} is zero. At least one must be positive."
        raise NoRowsError(*origin.error(problem).args)
    return None if (weights == 1).all() else np.ascontiguousarray(weights)


def learn_target(
    cells: Cells, name: str, task: Task | None, weights: np.ndarray | None, origin: Origin
) -> tuple[Target, np.ndarray, np.ndarray | None]:
    """The target's description, its values in the rows that count, and those rows (None for all)."""
    if task not in (None, "classification", "regression"):
        raise OptionError(f"The task is classification, regression or multilabel, not {quoted(task)}.")
    if task == "regression":
        cells = as_numbers(cells, name, origin, strays="some")
    elif origin.file:
        # Only in a file can text stand for numbers. In Python, "1" is returned as it was given.
        typed = interpret(cells, name, origin)
        cells = cells if isinstance(typed, Moments) else typed
    if not isinstance(cells, Numbers):
        return _learn_classes(as_labels(cells), name, weights, origin)
    values = _finite(cells, name, origin)
    if task != "regression":
        whole = cells.are_integers or bool(((values == np.floor(values)) | np.isnan(values)).all())
        if whole or task == "classification":
            labels = as_labels(cells)
            n_classes = len(labels.values)
            # Classes repeat: 15 distinct numbers in 30 rows are measurements.
            few = n_classes <= min(MOST_NUMBERED_CLASSES, max(2, (2 * len(values)) ** 0.5))
            if task is None and n_classes > 2:
                choice, other = ("classes", "regression") if few else ("quantities", "classification")
                origin.note(
                    f"The {n_classes:,} whole numbers in {quoted(name)} were taken as {choice}. "
                    f"Use --task {other} to change that."
                )
            if few or (whole and task):
                return _learn_classes(labels, name, weights, origin, cells)
            if task:
                raise origin.error(
                    f"Unknown label type: continuous. {quoted(name)} has {n_classes:,} distinct numbers with "
                    "fractions, which are not classes. Use a regressor, or --task regression."
                )
    rows = rows_that_count(np.isnan(values), name, weights, origin, training=True)
    y = np.ascontiguousarray(values if rows is None else values[rows])
    return Target(name, "regression", decimal_mark=cells.decimal_mark), y, rows


def _finite(numbers: Numbers, name: str, origin: Origin) -> np.ndarray:
    values = numbers.floats()
    if not numbers.are_integers and (infinite := np.isinf(values)).any():
        raise origin.error(
            f"The target {quoted(name)} contains infinity. Correct it or leave it blank.",
            int(infinite.argmax()),
        )
    return values


def _learn_classes(
    labels: Labels, name: str, weights: np.ndarray | None, origin: Origin, numbers: Numbers | None = None
) -> tuple[Target, np.ndarray, np.ndarray | None]:
    blank = labels.codes < 0
    is_free_text = labels.stored_as == "text" and not labels.declared
    if is_free_text and not all(map(folded, labels.values)):
        blank = labels.spread([not folded(text) for text in labels.values], True)
    rows = rows_that_count(blank, name, weights, origin, training=True)
    if rows is not None or labels.stored_as == "boolean":
        labels = labels.take(np.arange(len(blank)) if rows is None else rows)
    classes, y = labels.values, labels.codes
    if is_free_text:
        merged = merge(labels, name, origin)
        classes = sorted(merged.categories)
        place_of = {label: place for place, label in enumerate(classes)}
        y = labels.spread([place_of[merged.categories[position or 0]] for position in merged.positions], -1)
    mark = numbers.decimal_mark if numbers else None
    return Target(name, "classification", tuple(classes), mark), y.astype(np.int32), rows


def follow_target(
    cells: Cells, target: Target, weights: np.ndarray | None, origin: Origin
) -> tuple[np.ndarray, np.ndarray | None]:
    """New values of a known target in the rows that count, and those rows (None for all)."""
    if target.is_classification:
        values = _class_positions(as_labels(cells), target, origin)
    else:
        numbers = as_numbers(cells, target.name, origin, target.decimal_mark, strays="some")
        values = _finite(numbers, target.name, origin)
    rows = None
    if weights is not None or any_nan(values):
        rows = rows_that_count(np.isnan(values), target.name, weights, origin, training=False)
    y = values if rows is None else values[rows]
    return np.ascontiguousarray(y, np.int32 if target.is_classification else np.float64), rows


def _class_positions(labels: Labels, target: Target, origin: Origin) -> np.ndarray:
    if labels.stored_as == "text" and not any(isinstance(label, str) for label in target.classes):
        labels = _with_numbers_read(labels, target, origin)
    positions, unknown = match_categories(labels, tuple(map(text_of, target.classes)), {})
    for place in unknown:
        positions[place] = -1
    if unknown:
        names = quoted_list([labels.values[place] for place in unknown])
        rows = counted(labels.counts()[unknown].sum(), "row")
        origin.note(f"Training never saw {names} in {quoted(target.name)}: {rows} will count as wrong.")
    return labels.spread(np.array(positions, np.float64))


def _with_numbers_read(labels: Labels, target: Target, origin: Origin) -> Labels:
    """Text for classes that are numbers: $1,000 is 1000, NA is a blank, and any other word is a new class."""
    words = ["" if is_blank_word(text) else text for text in labels.values]
    known = set(map(text_of, target.classes))
    numeric = [text if looks_like_number(text) and text not in known else "" for text in words]
    if any(numeric):
        floats = as_numbers(Labels(labels.codes, numeric), target.name, origin, target.decimal_mark).floats()
        read = ~np.isnan(floats)
        for code, number in dict(
            zip(labels.codes[read].tolist(), floats[read].tolist(), strict=True)
        ).items():
            words[code] = text_of(number)
    return replace(labels, values=words)


def rows_that_count(
    blank: np.ndarray, name: str, weights: np.ndarray | None, origin: Origin, *, training: bool
) -> np.ndarray | None:
    left_out = blank if weights is None else blank | (weights == 0)
    if not left_out.any():
        return None
    if left_out.all():
        problem = (
            f"No row is left to {'learn from' if training else 'score'}: each has a blank (NaN) target "
            f"{quoted(name)}{'' if weights is None else ' or a weight of zero'}."
        )
        raise NoRowsError(*origin.error(problem).args)
    for rows, reason in ((blank, f"a blank {quoted(name)}"), (left_out & ~blank, "a weight of zero")):
        if total := int(rows.sum()):
            places = (
                f": {listed(map(origin.place_of, np.flatnonzero(rows).tolist()), total)}"
                if origin.file
                else ""
            )
            origin.note(f"Left out {counted(total, 'row')} with {reason}{places}.")
    return np.flatnonzero(~left_out)
