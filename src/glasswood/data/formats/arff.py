"""Weka's ARFF, dense or sparse. A nominal attribute keeps its declared values and their order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from glasswood.data.formats.sheet import Sheet, check_size
from glasswood.data.numbers import integers_if_whole
from glasswood.data.origin import Origin, quoted, quoted_list

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_UNCOMMENTED = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s,'\"}}])%)*")
_BETWEEN_COMMAS = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*,)|[^,]*)\s*,")
_BETWEEN_SPACES = re.compile(rf"{_QUOTED}|[^\s,]+")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d",
    "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%3f", "a": "%p",
    "EEE": "%a", "EEEE": "%A", "Z": "%z", "X": "%#z", "XX": "%#z", "XXX": "%#z",
}  # fmt: skip


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    values: Sequence[str] = ()
    date_format: str = ""

    @property
    def omitted(self) -> str | None:
        """What a sparse row means by leaving the attribute out."""
        return "0" if self.type == "numeric" else next(iter(self.values), None)


def read_arff(data: bytes, origin: Origin) -> Sheet:
    statements = _statements(data)
    attributes = _read_header(statements, origin)
    rows = list(statements)
    check_size(len(rows), len(attributes), origin)
    lines = [line for line, _ in rows]
    if any(text.startswith("{") for _, text in rows):
        texts = _sparse_columns(rows, attributes, origin)
    else:
        cells = [_dense_cells(text, len(attributes), line, origin) for line, text in rows]
        texts = (_text(column) for column in (zip(*cells, strict=True) if cells else [()] * len(attributes)))
    pairs = zip(attributes, texts, strict=True)
    frame = pl.DataFrame(
        {attribute.name: _typed(text, attribute, lines, origin) for attribute, text in pairs}
    )
    return Sheet(frame, lines.__getitem__)


def _statements(data: bytes) -> Iterator[tuple[int, str]]:
    for line, raw in enumerate(data.splitlines(), 1):
        text = raw.decode()
        if "%" in text and (match := _UNCOMMENTED.match(text)):
            text = match[0]
        if text := text.strip():
            yield line, text


def _read_header(statements: Iterator[tuple[int, str]], origin: Origin) -> list[_Attribute]:
    attributes: dict[str, _Attribute] = {}
    for line, text in statements:
        if text.lower() == "@data" and attributes:
            return list(attributes.values())
        if text.lower().startswith("@relation"):
            continue
        match = _ATTRIBUTE.fullmatch(text)
        if match is None:
            raise origin.error_on(line, f"Expected @attribute NAME TYPE, not {quoted(text)}.")
        name, declaration = _unquoted(match[1]), match[2]
        while declaration.startswith("{") and not declaration.endswith("}"):
            more = next(statements, (0, "@"))[1]
            if more.startswith("@"):
                raise origin.error_on(line, f"The values of {quoted(name)} lack their closing }}.")
            declaration += " " + more
        if name in attributes:
            raise origin.error_on(line, f"The attribute {quoted(name)} is declared twice. Rename one.")
        attributes[name] = _attribute(name, declaration, line, origin)
    raise origin.error("The ARFF header is not followed by @data.")


def _attribute(name: str, declaration: str, line: int, origin: Origin) -> _Attribute:
    if declaration.startswith("{"):
        inner = declaration[1:-1]
        tokens = _split(inner) if "," in inner else _BETWEEN_SPACES.findall(inner)
        return _Attribute(name, "nominal", list(dict.fromkeys(_unquoted(token) for token in tokens if token)))
    keyword = re.split(r"[\s\[(]", declaration)[0].lower()
    if keyword in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric")
    if keyword in ("string", "hierarchical"):
        return _Attribute(name, "string")
    if keyword == "date":
        java = _unquoted(declaration[len(keyword) :].strip()) or "yyyy-MM-dd'T'HH:mm:ss"
        pieces = (match[0] for match in re.finditer(r"'[^']*'|(.)\1*", java))
        return _Attribute(name, "date", (), "".join(_JAVA_DATE_FIELDS.get(p, p.strip("'")) for p in pieces))
    problem = f"{quoted(name)} has the type {quoted(keyword)}. Numeric, nominal, string and date can be read."
    raise origin.error_on(line, problem)


def _split(text: str) -> list[str]:
    tokens = _BETWEEN_COMMAS.findall(text + ",") if "'" in text or '"' in text else text.split(",")
    return list(map(str.strip, tokens))


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _dense_cells(text: str, width: int, line: int, origin: Origin) -> list[str]:
    cells = _split(text)
    if len(cells) == width:
        return cells
    if len(cells) == width + 1 and cells[-1].startswith("{"):
        raise _weights_error(line, origin)
    # Weka also takes spaces and tabs as separators, and ignores a comma at the end.
    spaced = cells[:-1] if len(cells) > width and not cells[-1] else _BETWEEN_SPACES.findall(text)
    if len(spaced) != width or (1 < len(cells) < width):
        raise origin.error_on(
            line, f"This row has {len(cells):,} cells, but {width:,} attributes are declared."
        )
    return spaced


def _weights_error(line: int, origin: Origin) -> Exception:
    return origin.error_on(line, "Row weights in braces are not read. Put them in an attribute of their own.")


def _text(tokens: Sequence[str]) -> pl.Series:
    values = {token: None if token in ("?", "") else _unquoted(token) for token in set(tokens)}
    return pl.Series(list(map(values.__getitem__, tokens)), dtype=pl.String)


def _sparse_columns(
    rows: list[tuple[int, str]], attributes: list[_Attribute], origin: Origin
) -> Iterator[pl.Series]:
    entries: list[dict[int, str]] = [{} for _ in attributes]
    for row, (line, text) in enumerate(rows):
        if text.startswith("{"):
            cells = _sparse_cells(text, len(attributes), line, origin)
        else:
            cells = enumerate(_dense_cells(text, len(attributes), line, origin))
        for index, token in cells:
            entries[index][row] = token
    for attribute, given in zip(attributes, entries, strict=True):
        column = pl.Series([attribute.omitted], dtype=pl.String).new_from_index(0, len(rows))
        yield column.scatter(list(given), _text(list(given.values()))) if given else column


def _sparse_cells(text: str, width: int, line: int, origin: Origin) -> Iterator[tuple[int, str]]:
    if re.search(r"\}\s*,?\s*\{[\d.]+\}$", text):
        raise _weights_error(line, origin)
    if not text.endswith("}"):
        raise origin.error_on(line, "This sparse row lacks its closing }.")
    for entry in filter(None, _split(text[1:-1])):
        index, *value = entry.split(None, 1)
        if not (value and index.isdecimal() and len(index) < 10 and int(index) < width):
            raise origin.error_on(
                line, f"{quoted(entry)} is not an attribute's position below {width} and a value."
            )
        yield int(index), value[0]


def _typed(text: pl.Series, attribute: _Attribute, lines: list[int], origin: Origin) -> pl.Series:
    if attribute.type == "string":
        return text
    if attribute.type == "numeric":
        typed, expected = text.cast(pl.Float64, strict=False), "a number"
    elif attribute.type == "nominal":
        declared = pl.Enum(attribute.values)
        typed, expected = text.cast(declared, strict=False), f"one of {quoted_list(attribute.values)}"
        if typed.null_count() > text.null_count():
            unpadded = {value.strip(): value for value in attribute.values}
            typed = typed.fill_null(text.str.strip_chars().replace(unpadded).cast(declared, strict=False))
    else:
        expected = f"a date in the declared format ({attribute.date_format})"
        try:
            typed = text.str.to_datetime(attribute.date_format, time_unit="us", strict=False)
        except pl.exceptions.PolarsError as error:
            raise origin.error(f"The date format of {quoted(attribute.name)} cannot be read.") from error
    if typed.null_count() > text.null_count():
        row = (typed.is_null() & text.is_not_null()).arg_max() or 0
        raise origin.error_on(
            lines[row], f"{quoted(text[row])} in {quoted(attribute.name)} is not {expected}."
        )
    return integers_if_whole(text, typed).series() if attribute.type == "numeric" else typed
