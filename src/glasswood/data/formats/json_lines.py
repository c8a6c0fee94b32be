"""JSON Lines, one object a row. One array of objects is read too."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
import polars as pl

from glasswood.data.formats.sheet import Sheet, check_size
from glasswood.data.numbers import with_sure_points
from glasswood.data.origin import Origin


def read_json_lines(data: bytes, origin: Origin) -> Sheet:
    is_array = data.lstrip()[:1] == b"["
    lines, records = [], []
    for line, record in enumerate(_parse(data, 1, origin), 1) if is_array else _records(data, origin):
        if not isinstance(record, dict):
            raise origin.error_on(line, 'Each row must be an object, such as {"age": 30, "risk": "good"}.')
        lines.append(line)
        records.append(record)
    names = list(dict.fromkeys(name for record in records for name in record))
    check_size(len(records), len(names), origin)
    try:
        frame = pl.DataFrame({name: _series([record.get(name) for record in records]) for name in names})
    except UnicodeError as error:
        raise origin.error(
            "A string holds half of a \\u surrogate pair, which is not a character."
        ) from error
    return Sheet(frame, lines.__getitem__, "row" if is_array else "line", is_loose=True)


def _records(data: bytes, origin: Origin) -> Iterator[tuple[int, Any]]:
    return (
        (line, _parse(text, line, origin)) for line, text in enumerate(data.splitlines(), 1) if text.strip()
    )


def _parse(text: bytes, line: int, origin: Origin) -> Any:
    # msgspec is several times faster. json also takes the NaN that Python writes, and says where a fault is.
    with suppress(ValueError, RecursionError, msgspec.DecodeError):
        return msgspec.json.decode(text)
    try:
        return json.loads(text.decode())
    except json.JSONDecodeError as error:
        problem = (
            f"This is not JSON: {error.msg} at column {error.colno}. Write one whole object on each line."
        )
        raise origin.error_on(line + error.lineno - 1, problem) from error
    except (RecursionError, ValueError) as error:
        raise origin.error_on(line, "A value is nested too deeply or has too many digits.") from error


def _series(cells: list[Any]) -> pl.Series:
    types = set(map(type, cells)) - {type(None)}
    if types == {list} and all(isinstance(item, str) for cell in cells for item in cell or ()):
        return pl.Series(cells, dtype=pl.List(pl.String))
    if types == {bool}:
        return pl.Series(cells, dtype=pl.Boolean)
    integers = (cell for cell in cells if type(cell) is int) if int in types else ()
    if types <= {int, float} and all(abs(cell) < 2**63 for cell in integers):
        return pl.Series(cells, dtype=pl.Int64 if types == {int} else pl.Float64)
    # A mixed column becomes text, and is then typed as it would be in a CSV file. NaN is Python's blank.
    texts = (cell if isinstance(cell, str | None) else json.dumps(cell, ensure_ascii=False) for cell in cells)
    filled = [text if cell == cell else None for cell, text in zip(cells, texts, strict=True)]
    return pl.Series(with_sure_points(filled, (type(cell) is float for cell in cells)), dtype=pl.String)
