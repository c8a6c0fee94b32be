"""Parquet, whose columns keep the types that they were written with."""

import io

import polars as pl

from glasswood.data.formats.sheet import Sheet, check_size, first_line
from glasswood.data.origin import Origin


def read_parquet(data: bytes, origin: Origin) -> Sheet:
    return read_scan(pl.scan_parquet(io.BytesIO(data)), origin)


def read_scan(scan: pl.LazyFrame, origin: Origin) -> Sheet:
    try:
        check_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), origin)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise origin.error(f"The Parquet data is damaged ({first_line(error)}). Write it again.") from error
    # pandas stores the row labels of a filtered frame as a column. They are not data.
    if labels := [name for name in frame.columns if name.startswith("__index_level_")]:
        origin.note("Skipped the row labels that pandas stored.")
    return Sheet(frame.drop(labels), lambda row: row + 1, "row")
