"""Predictions and reasons for rows that arrive as JSON. They are read as a JSON Lines file would be."""

from dataclasses import dataclass

import msgspec
import polars as pl

from glasswood.data.encode import encode
from glasswood.data.formats.json_lines import read_json_lines
from glasswood.data.origin import Origin
from glasswood.data.table import Table
from glasswood.errors import DataError
from glasswood.models.model import Model
from glasswood.serve import limits, shapes


@dataclass(frozen=True)
class _Request(Origin):
    """Python's warnings are shared by all threads, so these go to the request's own notes."""

    def warn(self, message: str) -> None:
        if message not in (self.notes or ()):
            self.note(message)


def predictions(model: Model, request: shapes.Rows) -> shapes.Predictions:
    notes: list[str] = []
    if len(request.rows) * len(model.classes) > limits.MOST_CELLS:
        raise DataError(f"The answer would pass {limits.MOST_CELLS:,} cells. Send fewer rows at a time.")
    answers = model.answer_columns(_table(model, request.rows, notes), 1)
    return shapes.Predictions(pl.DataFrame(answers).to_dicts(), notes)


def explained(model: Model, request: shapes.Case) -> shapes.Explained:
    notes: list[str] = []
    explanation = model.explain(_table(model, [request.row], notes), locked=request.locked)
    return shapes.Explained(str(explanation), explanation.to_dict(), notes)


def _table(model: Model, rows: list[shapes.Row], notes: list[str]) -> Table:
    width = max(len(set().union(*rows)), len(model.used_columns))
    if len(rows) * width > limits.MOST_CELLS:
        raise DataError(f"The rows hold over {limits.MOST_CELLS:,} cells. Send fewer at a time.")
    origin = _Request("the request", lambda row: f"row {row + 1}", notes=notes)
    # A frame without columns would have no rows either.
    frame = read_json_lines(msgspec.json.encode([row or {"": None} for row in rows]), origin).frame
    return encode(frame, model.schema, columns=model.used_columns, origin=origin)
