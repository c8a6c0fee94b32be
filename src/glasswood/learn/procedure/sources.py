"""Files and frames alike, as tables that hold their own target."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from msgspec import structs

from glasswood.data.dask_frames import frame_parts, is_dask
from glasswood.data.encode import encode, training_table
from glasswood.data.graded import GradedClasses
from glasswood.data.inputs import Inputs, inputs_of
from glasswood.data.named import Frame
from glasswood.data.origin import Origin, match_name, quoted
from glasswood.data.parts import PIECE_CELLS, Part, each_piece, parts_of, read_whole
from glasswood.data.parts.agreement import DateOrders, alerts_among, with_columns
from glasswood.data.read import ReadOptions, Source
from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.errors import DataError, OptionError
from glasswood.evaluate.scoring import evaluate
from glasswood.models.model import Model
from glasswood.models.results import Evaluation


class InMemory(Frame):
    """A frame, with the methods of a file's `Source`."""

    name = "the given data"
    notes: Sequence[str] = ()

    def __init__(self, frame: Any) -> None:
        super().__init__(inputs_of(frame))
        if self.whole.names is None:
            raise DataError("The data needs named columns, the target among them. Give a frame or a path.")

    def training_table(self, target: str, *, ignore: Sequence[str], weight: str | None, **rest: Any) -> Table:
        ignore = [*ignore, target] if weight is None else [*ignore, target, weight]
        y, weights = self._series(target), self._series(weight)
        table = training_table(self.whole, y, sample_weight=weights, ignore=ignore, **rest)
        # A plain list of targets has no name of its own.
        schema = structs.replace(table.schema, target=structs.replace(table.schema.target, name=target))
        return replace(table, schema=schema)

    def encode(
        self,
        schema: Schema,
        *,
        columns: Sequence[int] | None,
        with_target: bool,
        weight: str | None,
        notes: list[str] | None,
    ) -> Table:
        y, weights = self.target_cells(schema.target, notes) if with_target else None, self._series(weight)
        return encode(
            self.whole, schema, y=y, columns=columns, sample_weight=weights, origin=Origin(notes=notes)
        )

    def with_strongest_class(self, target: str) -> "tuple[InMemory, GradedClasses | None]":
        graded = GradedClasses.named(target, self.whole, Origin())
        if graded is None:
            return self, None
        names = [name for name in self.columns if name not in graded.columns]
        cells = [*map(self._series, names), graded.strongest]
        return InMemory(
            Inputs(self.whole.n_rows, len(cells), cells.__getitem__, [*names, graded.name])
        ), graded

    def _series(self, name: str | None) -> Any:
        return None if name is None else self.series(name)


Data = Source | InMemory


def open_data(data: Any, options: ReadOptions = ReadOptions()) -> Data:  # noqa: B008 (it is frozen)
    if isinstance(data, Source | InMemory):
        return data
    return read_whole(data, options) if isinstance(data, str | os.PathLike) else InMemory(data)


def labelled_table(
    data: Data,
    schema: Schema,
    columns: Sequence[int] | None,
    usual_weight: str | None,
    notes: list[str] | None = None,
) -> Table:
    """Rows with their targets, under a stored schema, weighted as in training if they have that column."""
    if usual_weight is not None and match_name(usual_weight, data.columns) is None:
        Origin(data.name, notes=notes).alert(f"There is no {quoted(usual_weight)}, so each row counts once.")
        usual_weight = None
    data, graded = (
        (data, None) if schema.target.is_multilabel else data.with_strongest_class(schema.target.name)
    )
    table = data.encode(schema, columns=columns, with_target=True, weight=usual_weight, notes=notes)
    return graded.under_schema(table) if graded else table


def check_has_answers(model: Model) -> None:
    if model.family == "clusters":
        raise OptionError(
            "Clusters have no true answers to be scored or edited against. "
            "Run glasswood show for their figures, or glasswood predict for each row's cluster."
        )


def score_on(
    model: Model, data: Data, weight: str | None = None, notes: list[str] | None = None
) -> Evaluation:
    check_has_answers(model)
    weight = model.training.roles.get("weight") if weight is None else data.find_column(weight)
    table = labelled_table(data, model.schema, model.used_columns, weight, notes)
    return evaluate(model, table, os.path.basename(data.name))


def score_on_parts(
    model: Model, data: Any, options: ReadOptions, weight: str | None = None, notes: list[str] | None = None
) -> Evaluation:
    """The same for any data. A file, folder or Dask DataFrame is read a piece at a time."""
    check_has_answers(model)
    parts: Iterable[Part]
    if is_dask(data):
        name, parts = "the Dask DataFrame", (part.compute() for part in frame_parts(data))
    elif isinstance(data, str | os.PathLike):
        name, parts = os.path.basename(os.path.normpath(data)), parts_of(data, options)
    else:
        return score_on(model, open_data(data), weight, notes)
    sources = each_piece(parts, piece_cells(model))
    firsts = list(islice(sources, 2))
    if len(firsts) == 1:
        if notes is not None:
            notes += firsts[0].notes
        return score_on(model, firsts[0], weight, notes)
    from glasswood.evaluate.pieces import evaluate_pieces

    role = model.training.roles.get("weight") if weight is None else firsts[0].find_column(weight)

    dates = DateOrders()

    def encode(source: Source, is_repeat: bool) -> Table:
        whole, own = with_columns(source, firsts[0].columns), list(source.notes)
        table = labelled_table(whole, model.schema, model.used_columns, role, own)
        if not is_repeat:
            dates.check(source.name, own)
            _pass_on(own, notes, source)
        return table

    return evaluate_pieces(model, chain(firsts, sources), encode, name)


def _pass_on(own: list[str], notes: list[str] | None, source: Source) -> None:
    """Without a list for them, the weighty ones are warnings, as they are for a whole file."""
    if notes is not None:
        notes += own
    else:
        for note in alerts_among(own):
            source.origin().warn(note)


def piece_cells(model: Model) -> int:
    """Each class adds a column to a piece's answers."""
    width = len(model.schema.columns)
    return PIECE_CELLS * width // (width + len(model.classes) // 4) + 1
