"""Columns of free text, whose words a learner reads. The texts stay in the table, out of the schema."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from glasswood.data.categories import text_of
from glasswood.data.cells import Cells, any_nan, as_labels
from glasswood.data.schema import Column
from glasswood.data.table import Table

_SAMPLED = 200
_WORDS_OF_A_SENTENCE = 6
_WORDS_OF_A_PHRASE = 2.5
_MANY_PHRASES = 200
_FIRST_UNSPACED_LETTER = "\u0e00"
"""Thai, and the scripts of East Asia after it, put no spaces between words."""


def text_column(
    cells: Cells, name: str, rows: np.ndarray | None, texts: dict[str, list[str]]
) -> tuple[Column, np.ndarray]:
    """A column's description and keys, of which `rows` are kept. Its distinct texts go into `texts`."""
    labels = as_labels(cells) if rows is None else as_labels(cells).take(rows)
    given = list(map(text_of, labels.values))
    texts[name] = sorted(set(given))
    place_of = {text: place for place, text in enumerate(texts[name])}
    keys = labels.spread([float(place_of[text]) for text in given])
    return Column(name, "text", has_blanks=any_nan(keys)), keys


def prose_names(table: Table, keep: Collection[str] = ()) -> list[str]:
    """The columns, apart from those in `keep`, that were read as categories but hold free text."""
    if not isinstance(table.keys, list):
        return []
    return [
        column.name
        for column in table.schema.columns
        if column.kind == "categorical" and column.name not in keep and _is_prose(column, table.n_rows)
    ]


def _is_prose(column: Column, n_rows: int) -> bool:
    """Sentences are text however often they repeat. Phrases are, if they seldom do."""
    values = column.categories
    sample = values[:: len(values) // _SAMPLED + 1]
    words = sum(map(_n_words, sample)) / max(1, len(sample))
    seldom_repeat = len(values) > min(_MANY_PHRASES, n_rows / 2)
    return words >= (_WORDS_OF_A_PHRASE if seldom_repeat else _WORDS_OF_A_SENTENCE)


def _n_words(text: str) -> float:
    unspaced = 0 if text.isascii() else sum(sign >= _FIRST_UNSPACED_LETTER for sign in text)
    return max(len(text.split()), unspaced / 3)


def text_list(data: Any) -> list[Any] | None:
    """The cells of one text, or of a list, array or series of texts. None for anything else."""
    if isinstance(data, str):
        return [data]
    if not (isinstance(data, list | tuple) or len(getattr(data, "shape", ())) == 1):
        return None
    cells = list(data)
    has_rows = any(isinstance(cell, list | tuple | Mapping | np.ndarray) for cell in cells)
    return cells if any(isinstance(cell, str) for cell in cells) and not has_rows else None
