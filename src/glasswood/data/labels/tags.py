"""Labels as a list for each row, or as one text with a separator between them."""

import ast
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glasswood.data.adapters import cells_of
from glasswood.data.categories import merge, text_of
from glasswood.data.cells import Cells, as_labels
from glasswood.data.labels.given import GivenLabels, label_matrix
from glasswood.data.options import SEPARATOR_NAMES
from glasswood.data.origin import Origin, counted, quoted

SEPARATORS = "|;,"
"""Those that are tried when none is named. Not a space, since a label may have several words."""

TagList = list | tuple | set | frozenset | np.ndarray


def from_lists(lists: Sequence[Collection[Any] | None], name: str, origin: Origin) -> GivenLabels:
    """None stands for a row whose labels are not known."""
    sizes = [0 if tags is None else len(tags) for tags in lists]
    tags = as_labels(cells_of([tag for tags in lists if tags is not None for tag in tags], name))
    names, codes = tags.values, tags.codes
    if tags.stored_as == "text":
        merged = merge(tags, name, origin)
        names = merged.categories
        codes = tags.spread([-1 if place is None else place for place in merged.positions], -1)
    rows = np.repeat(np.arange(len(lists)), sizes)
    matrix = label_matrix(rows[codes >= 0], codes[codes >= 0], (len(lists), len(names)))
    return GivenLabels(name, "lists", names, matrix, np.array([tags is None for tags in lists], bool))


def from_text(cells: Cells, name: str, separator: str | None, origin: Origin) -> GivenLabels:
    """A blank cell is a row with no label."""
    distinct = as_labels(cells)
    texts = [text_of(value).strip() for value in distinct.values]
    lists = _written_lists(texts)
    if lists is None:
        separator = SEPARATOR_NAMES.get(separator.lower(), separator) if separator else _separator_in(texts)
        lists = [text.split(separator) for text in texts]
    lists.append([])
    given = from_lists([lists[code] for code in distinct.codes.tolist()], name, origin)
    if n_empty := int((np.diff(given.matrix.indptr) == 0).sum()):
        origin.note(f"{counted(n_empty, 'row')} with nothing in {quoted(name)} counted as having no label.")
    return replace(given, form="text", separator=separator or SEPARATORS[0])


def _separator_in(texts: list[str]) -> str:
    """The first that occurs, since a label is likelier to hold a comma than a bar."""
    return next((mark for mark in SEPARATORS if any(mark in text for text in texts)), SEPARATORS[0])


def _written_lists(texts: list[str]) -> list[Any] | None:
    """The lists, if every cell is one as JSON or pandas writes it: ['a', 'b']."""
    if not any(texts) or not all(text[0] + text[-1] == "[]" for text in texts if text):
        return None
    try:
        lists = [ast.literal_eval(text or "[]") for text in texts]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return [text[1:-1].split(",") for text in texts]
    return lists
