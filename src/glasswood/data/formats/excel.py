"""Workbooks: xlsx, xlsb, xls and ods."""

import io
import zipfile

import fastexcel
import polars as pl

from glasswood.data import limits
from glasswood.data.cells import EXACT_IN_FLOAT
from glasswood.data.formats.content import check_unpacked
from glasswood.data.formats.layout import find_header, tidy
from glasswood.data.formats.sheet import Sheet, check_size, first_line
from glasswood.data.numbers import with_sure_points
from glasswood.data.options import ReadOptions
from glasswood.data.origin import Origin, quoted, quoted_list


def read_excel(data: bytes, options: ReadOptions, origin: Origin) -> Sheet:
    try:
        if data.startswith(b"PK"):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
            check_unpacked(unpacked, limits.most_unpacked_bytes(len(data)), origin)
        return _read_sheet(fastexcel.read_excel(data), options, origin)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, NotImplementedError) as error:
        raise origin.error(
            f"This is not a workbook that can be read ({first_line(error)}). "
            "Unpack it if it is a zip archive, or save it again without a password."
        ) from error


def _read_sheet(book: fastexcel.ExcelReader, options: ReadOptions, origin: Origin) -> Sheet:
    name = _choose_sheet(book, options.sheet, origin)
    whole = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    check_size(whole.height, whole.width, origin)
    head = whole.to_polars().head(limits.HEADER_SAMPLE_ROWS + (options.header_line or 0))
    if head.is_empty():
        raise origin.error(f"The sheet {quoted(name)} is empty. Choose another with --sheet.")
    rows = head.fill_null("").rows()
    place = find_header(list(rows), list(range(1, len(rows) + 1)), options.header_line, origin)
    skipped = 0 if place is None else place + 1
    frame = book.load_sheet(name, header_row=None, skip_rows=skipped, schema_sample_rows=None).to_polars()
    columns = [_narrowed(series) for series in frame]
    if any(map(_has_rounded_numbers, columns)):
        # As floats, digits in a text cell are read too. As booleans, only true numbers are.
        exact, typed = (
            book.load_sheet(name, header_row=None, skip_rows=skipped, dtypes=kind).to_polars()
            for kind in ("float", "boolean")
        )
        columns = [_with_exact_numbers(*parts) for parts in zip(columns, exact, typed, strict=True)]
    sheet = Sheet(pl.DataFrame(columns), lambda row: skipped + row + 1, "row")
    return tidy(sheet, None if place is None else rows[place], origin)


def _choose_sheet(book: fastexcel.ExcelReader, asked: str | int | None, origin: Origin) -> str:
    names = book.sheet_names
    if asked is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        chosen = (by_number | {name.casefold(): name for name in names}).get(str(asked).casefold())
        if chosen is None:
            raise origin.error(f"It has no sheet {quoted(asked)}. Its sheets are {quoted_list(names)}.")
        return chosen
    if not names:
        raise origin.error("It has no sheets.")
    if len(names) == 1:
        return names[0]
    # A cover page or a sheet of notes has one column at most.
    sheets = (book.load_sheet(name, header_row=None, n_rows=1) for name in names)
    tables = (sheet.name for sheet in sheets if sheet.visible == "visible" and sheet.width > 1)
    chosen = next(tables, names[0])
    others = quoted_list([name for name in names if name != chosen])
    origin.alert(f"Read the sheet {quoted(chosen)}, and not {others}. Choose with --sheet.")
    return chosen


def _narrowed(series: pl.Series) -> pl.Series:
    """A workbook stores every number as a float and every date with a time."""
    if series.dtype.is_float() and ((series == series.floor()) & (series.abs() <= EXACT_IN_FLOAT)).all():
        return series.cast(pl.Int64)
    if series.dtype == pl.Datetime and (series.dt.truncate("1d") == series).all():
        return series.cast(pl.Date)
    return series


def _has_rounded_numbers(series: pl.Series) -> bool:
    return series.dtype == pl.String and series.cast(pl.Float64, strict=False).is_not_null().any()


def _with_exact_numbers(text: pl.Series, numbers: pl.Series, typed: pl.Series) -> pl.Series:
    """In a column that also holds words, fastexcel writes numbers with only nine decimals."""
    if not _has_rounded_numbers(text):
        return text
    rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    exact = numbers.cast(pl.String).zip_with(rounded, text)
    return pl.Series(exact.name, with_sure_points(exact.to_list(), typed.is_not_null()), pl.String)
