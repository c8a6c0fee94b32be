"""Feature selection: keep the columns that, each by itself, say most about the target."""

from collections.abc import Callable
from numbers import Integral
from typing import NamedTuple

import numpy as np

from glasswood.data.origin import counted, quoted_list
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.options import Options
from glasswood.learn.selection.measures import MEASURES, column_scores
from glasswood.models.model import Model


class Selection(NamedTuple):
    kept: np.ndarray
    """Positions of columns, best first."""
    scores: np.ndarray
    """For every column: its gain in bits or its χ², summed over the labels where there are several."""


def select_columns(table: Table, how_many: int, measure: str) -> Selection:
    """Columns are ranked by how far they exceed chance, or those with many values would always win."""
    if isinstance(how_many, bool) or not isinstance(how_many, Integral | int) or how_many < 1:
        raise OptionError(f"Cannot select {how_many!r} columns. Give a whole number of 1 or more.")
    if measure not in MEASURES:
        raise OptionError(f"Columns are selected by {' or '.join(MEASURES)}, not by {measure!r}.")
    scores, chance = column_scores(table, measure)
    # Rounding lets the first of two identical columns win, and a constant one comes last.
    merit = np.where(chance > 0, np.round((scores - chance) / (scores.max() or 1), 10), -np.inf)
    return Selection(np.argsort(-merit, kind="stable")[:how_many], scores)


def fit_on_selected(fit: Callable[[Table], Model], table: Table, options: Options) -> Model:
    """The model's schema has only the chosen columns. Its `encode` narrows a table that has the rest."""
    assert options.select is not None
    measure, columns = options.select_by or "gain", table.schema.columns
    kept = select_columns(table, options.select, measure).kept.tolist()
    # Scored as categories, texts would say nothing, since each occurs once.
    texts = [index for index, column in enumerate(columns) if column.kind == "text"]
    kept = [index for index in kept if index not in texts] + texts
    model = fit(table.without(set(range(len(columns))) - set(kept)))
    names = quoted_list([columns[index].name for index in kept])
    note = f"Selected {len(kept):,} of {counted(len(columns), 'column')} by {MEASURES[measure]}: {names}."
    note += " Free text is always kept." * bool(texts)
    chosen = {"select": int(options.select)} | ({"select_by": measure} if options.select_by else {})
    return model.recording(options=model.training.options | chosen, notes=(*model.training.notes, note))
