"""Tables to files, whole or not at all."""

import os
import sys
from pathlib import Path

import polars as pl

from glasswood.data.atomic import atomic_writer
from glasswood.errors import OptionError

SUFFIXES = (".csv", ".tsv", ".parquet", ".jsonl")

_FORMULA = r"^\s*[=+@-]"
# A signed number or amount, or a run of signs such as the classes + and -, calls and refers to nothing.
_HARMLESS = (
    r"^\s*(?:[+-]\p{Sc}?[\d.,][\d.,'’ ]*(?:[eE][+-]?\d+)?\s?[%\p{Sc}]?|[+-]+|[+-](?i:inf|infinity))\s*$"
)
_ROWS_A_WRITE = 100_000


def check_output(path: str | os.PathLike[str] | None) -> str:
    """The format that a path asks for. Call it before long work, so that a bad name fails at once."""
    if path is None or path == "-":
        return ".csv"
    suffix = Path(path).suffix.lower()
    if suffix in SUFFIXES:
        return suffix
    if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):
        return ".csv"  # A device or a pipe has no suffix to go by.
    raise OptionError(f"Cannot tell how to write {path}. End its name in {', '.join(SUFFIXES)}.")


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str] | None = None) -> None:
    """Write by the path's suffix, or CSV on standard output if there is no path."""
    suffix = check_output(path)
    if path is None or path == "-":
        frame, stream = _for_spreadsheets(frame), getattr(sys.stdout, "buffer", None)
        sys.stdout.flush()
        # Python does the writing, so that a closed pipe raises its usual BrokenPipeError.
        for start in range(0, max(1, frame.height), _ROWS_A_WRITE):
            text = frame.slice(start, _ROWS_A_WRITE).write_csv(include_header=not start)
            stream.write(text.encode()) if stream else sys.stdout.write(text)
        sys.stdout.flush()
        return
    with atomic_writer(path) as file:
        try:
            if suffix == ".parquet":
                frame.write_parquet(file)
            elif suffix == ".jsonl":
                frame.write_ndjson(file)
            else:
                _for_spreadsheets(frame).write_csv(file, separator="," if suffix == ".csv" else "\t")
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise OSError(str(error)) from error


def _for_spreadsheets(frame: pl.DataFrame) -> pl.DataFrame:
    """Flat cells, with an apostrophe before any text that a spreadsheet would run."""
    columns: dict[str, pl.Series] = {}
    for name, series in zip(_defused(pl.Series(frame.columns, dtype=pl.String)), frame, strict=True):
        while name in columns:
            name = f"'{name}"
        columns[name] = _defused(_flat(series.alias("")))
    return pl.DataFrame(columns)


def _flat(series: pl.Series) -> pl.Series:
    dtype = series.dtype
    if dtype.is_nested():
        encoded = series.alias("v").to_frame().to_struct().struct.json_encode()
        return encoded.str.strip_prefix('{"v":').str.strip_suffix("}").set(series.is_null(), None)
    if dtype == pl.Duration:
        return series.dt.total_microseconds() / 1e6
    if dtype == pl.Binary:
        return series.bin.encode("hex")
    return series.cast(pl.String) if isinstance(dtype, pl.Enum | pl.Categorical) else series


def _defused(series: pl.Series) -> pl.Series:
    if series.dtype != pl.String:
        return series
    rows = series.str.contains(_FORMULA).arg_true()
    rows = rows.filter(~series.gather(rows).str.contains(_HARMLESS))
    return series.clone().scatter(rows, "'" + series.gather(rows)) if len(rows) else series
