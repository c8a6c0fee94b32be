"""Tables from files. The content decides the format, whatever the file is called."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

import polars as pl

from glasswood.data.adapters import cells_of
from glasswood.data.categories import merge
from glasswood.data.cells import Labels
from glasswood.data.columns import KindChoice, as_kind
from glasswood.data.encode import encode, training_table
from glasswood.data.formats.content import Readable, as_utf8, load, name_of
from glasswood.data.formats.sheet import Sheet
from glasswood.data.graded import GradedClasses
from glasswood.data.inputs import inputs_of
from glasswood.data.numbers import decimal_mark_in
from glasswood.data.options import ReadOptions
from glasswood.data.origin import DecimalMark, Origin, find_name, quoted, quoted_list
from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.data.target import Task
from glasswood.errors import OptionError

__all__ = ["ReadOptions", "Source", "read_source", "read_table"]

_ARFF = re.compile(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\b", re.IGNORECASE)
# A comment or a code fence is not JSON, but the JSON reader gives the better message about it.
_JSON = re.compile(rb'\s*(?:(?:#|//|```).*\s+)?(?:\[\s*)?\{\s*["}]')
_ROWS_SEARCHED_FOR_MARK = 500


@dataclass(frozen=True)
class Source:
    """A file's table, untyped where the file is. Its errors and notes name the file and the line."""

    name: str
    notes: list[str]
    """How the file was read, and which of its lines are not rows."""
    sheet: Sheet
    options: ReadOptions

    @property
    def frame(self) -> pl.DataFrame:
        """The cells as the file has them: text, for CSV."""
        return self.sheet.frame

    def line_of(self, row: int) -> int:
        """Where a row of `frame` starts in the file, counting from 1."""
        return self.sheet.line_of(row)

    def find_column(self, name: str) -> str:
        """A column's name as the file spells it."""
        return self.frame.columns[find_name(name, self.frame.columns, Origin(self.name))]

    def training_table(
        self,
        target: str,
        *,
        task: Task | None = None,
        kinds: Mapping[str, KindChoice] | None = None,
        ignore: Sequence[str] = (),
        weight: str | None = None,
        notes: list[str] | None = None,
    ) -> Table:
        target = self.find_column(target)
        weight = None if weight is None else self.find_column(weight)
        chosen = {self.find_column(name): kind for name, kind in (kinds or {}).items()}
        ignored = [self.find_column(name) for name in ([ignore] if isinstance(ignore, str) else ignore)]
        if target == weight or target in ignored:
            raise OptionError(
                f"{quoted(target)} is the target, so it cannot also be ignored or be the weight."
            )
        if target in chosen:
            task = task or ("regression" if chosen[target] == "numeric" else "classification")
        inputs = pl.DataFrame([series for series in self.frame if series.name not in (target, weight)])
        if not self.frame.height or not inputs.width:
            problem = "has no rows" if inputs.width else f"has no column to predict {quoted(target)} from"
            raise Origin(self.name).error(f"The table {problem}. Check the file, or --separator.")
        return training_table(
            inputs,
            self.frame.get_column(target),
            task=task,
            sample_weight=None if weight is None else self.frame.get_column(weight),
            kinds={name: kind for name, kind in chosen.items() if name not in (target, weight)},
            ignore=[name for name in ignored if name != weight],
            origin=self._origin(notes),
        )

    def encode(
        self,
        schema: Schema,
        *,
        columns: Sequence[int] | None = None,
        with_target: bool = False,
        weight: str | None = None,
        notes: list[str] | None = None,
    ) -> Table:
        y = self.frame.get_column(self.find_column(schema.target.name)) if with_target else None
        if with_target and not self.frame.height:
            raise Origin(self.name).error("The table has no rows.")
        weights = None if weight is None else self.frame.get_column(self.find_column(weight))
        return encode(
            self.frame, schema, y=y, columns=columns, sample_weight=weights, origin=self._origin(notes)
        )

    def typed_frame(
        self, kinds: Mapping[str, KindChoice] | None = None, notes: list[str] | None = None
    ) -> pl.DataFrame:
        """Numbers and dates are parsed. Categories stay as written, so that training learns each spelling."""
        origin = self._origin(notes)
        chosen = {self.find_column(name): kind for name, kind in (kinds or {}).items()}
        columns = {}
        for series in self.frame:
            name, kind = series.name, chosen.get(series.name)
            if series.dtype == pl.String or kind is not None:
                typed = as_kind(cells_of(series, name), name, kind, origin)
                if not isinstance(typed, Labels):
                    series = typed.series()
                elif kind is not None:
                    series = _declared(typed, name, origin)
            columns[name] = series
        return pl.DataFrame(columns)

    def with_strongest_class(self, target: str) -> "tuple[Source, GradedClasses | None]":
        """Where the target is fuzzy class labels: the table with one column for them, and the labels."""
        graded = GradedClasses.named(target, inputs_of(self.frame), self._origin(None))
        if graded is None:
            return self, None
        labels = pl.Series(graded.name, graded.strongest.tolist(), pl.Enum(graded.classes))
        frame = self.frame[[name for name in self.frame.columns if name not in graded.columns]]
        return replace(self, sheet=replace(self.sheet, frame=frame.with_columns(labels))), graded

    def _origin(self, notes: list[str] | None) -> Origin:
        @cache
        def decimal_elsewhere() -> DecimalMark | None:
            head = self.frame.head(_ROWS_SEARCHED_FOR_MARK)
            return decimal_mark_in(
                series.drop_nulls().to_list() for series in head if series.dtype == pl.String
            )

        def place_of(row: int) -> str:
            return f"{self.sheet.unit} {self.line_of(row)}"

        options = self.options
        return Origin(
            self.name,
            place_of,
            self.sheet.separator,
            options.decimal,
            options.day_first,
            decimal_elsewhere,
            notes,
        )


def _declared(labels: Labels, name: str, origin: Origin) -> pl.Series:
    """An Enum, which training takes as categories even if they are all digits."""
    merged = merge(labels, name, origin)
    names = [None if position is None else merged.categories[position] for position in merged.positions]
    return pl.Series([*names, None], dtype=pl.Enum(merged.categories)).gather(labels.codes % (len(names) + 1))


def read_source(source: Readable, options: ReadOptions = ReadOptions()) -> Source:  # noqa: B008 (it is frozen)
    """Read a path, "-" for standard input, or a binary file."""
    notes: list[str] = []
    return Source(name_of(source), notes, _read_sheet(source, options, notes), options)


def _read_sheet(source: Readable, options: ReadOptions, notes: list[str] | None) -> Sheet:
    # Each reader is imported when it is needed, to keep the command line's start short.
    origin = Origin(name_of(source), notes=notes)
    data = load(source, origin)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:1024]):
        from glasswood.data.formats.parquet import read_parquet

        return read_parquet(data, origin)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from glasswood.data.formats.excel import read_excel

        return read_excel(data, options, origin)
    data = as_utf8(data, options.encoding, origin)
    if _ARFF.match(data):
        from glasswood.data.formats.arff import read_arff

        return read_arff(data, origin)
    if _JSON.match(data) and options.separator is None:
        from glasswood.data.formats.json_lines import read_json_lines

        return read_json_lines(data, origin)
    from glasswood.data.formats.delimited import read_delimited

    return read_delimited(data, options, origin)


def read_table(
    source: Readable,
    *,
    kinds: Mapping[str, KindChoice] | None = None,
    notes: list[str] | None = None,
    **options: Any,
) -> pl.DataFrame:
    """Read CSV, Excel, Parquet, JSON Lines or ARFF, plain or gzipped, into a typed Polars frame.

    `options` are the fields of `ReadOptions`, and `kinds` overrides a column's kind. An account of the
    reading is appended to `notes`. Without that list, what must not be missed is a `DataWarning`.

    >>> import io
    >>> read_table(io.BytesIO(b"city;rent\\nBonn;1.200,50\\nJena;640\\n")).rows()
    [('Bonn', 1200.5), ('Jena', 640.0)]
    """
    known = [field.name for field in fields(ReadOptions)]
    if unknown := [name for name in options if name not in known]:
        raise OptionError(
            f"read_table has no option {quoted_list(unknown)}. It takes {', '.join(known)} and kinds."
        )
    chosen = ReadOptions(**options)
    return Source(name_of(source), [], _read_sheet(source, chosen, notes), chosen).typed_frame(kinds, notes)
