"""ARFF's lines and cells, with their quotes and comments."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from glasswood.data.origin import Origin, quoted

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_UNCOMMENTED = re.compile(rf"(?:{QUOTED}|[^%]|(?<=[^\s,'\"}}])%)*")
_BETWEEN_COMMAS = re.compile(rf"\s*((?:\d+\s+)?(?:{QUOTED})(?=\s*,)|[^,]*)\s*,")
BETWEEN_SPACES = re.compile(rf"{QUOTED}|[^\s,]+")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def statements_of(data: bytes) -> Iterator[tuple[int, str]]:
    for line, raw in enumerate(data.splitlines(), 1):
        text = raw.decode()
        if "%" in text and (match := _UNCOMMENTED.match(text)):
            text = match[0]
        if text := text.strip():
            yield line, text


def split_cells(text: str) -> list[str]:
    tokens = _BETWEEN_COMMAS.findall(text + ",") if "'" in text or '"' in text else text.split(",")
    return list(map(str.strip, tokens))


def unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def dense_cells(text: str, width: int, line: int, origin: Origin) -> list[str]:
    cells = split_cells(text)
    if len(cells) == width:
        return cells
    if len(cells) == width + 1 and cells[-1].startswith("{"):
        raise _weights_error(line, origin)
    # Weka also takes spaces and tabs as separators, and ignores a comma at the end.
    spaced = cells[:-1] if len(cells) > width and not cells[-1] else BETWEEN_SPACES.findall(text)
    if len(spaced) != width or (1 < len(cells) < width):
        raise origin.error_on(
            line, f"This row has {len(cells):,} cells, but {width:,} attributes are declared."
        )
    return spaced


def sparse_cells(text: str, width: int, line: int, origin: Origin) -> Iterator[tuple[int, str]]:
    if re.search(r"\}\s*,?\s*\{[\d.]+\}$", text):
        raise _weights_error(line, origin)
    if not text.endswith("}"):
        raise origin.error_on(line, "This sparse row lacks its closing }.")
    for entry in filter(None, split_cells(text[1:-1])):
        index, *value = entry.split(None, 1)
        if not (value and index.isdecimal() and len(index) < 10 and int(index) < width):
            raise origin.error_on(
                line, f"{quoted(entry)} is not an attribute's position below {width} and a value."
            )
        yield int(index), value[0]


def _weights_error(line: int, origin: Origin) -> Exception:
    return origin.error_on(line, "Row weights in braces are not read. Put them in an attribute of their own.")


def texts_of(tokens: Sequence[str]) -> pl.Series:
    values = {token: None if token in ("?", "") else unquoted(token) for token in set(tokens)}
    return pl.Series(list(map(values.__getitem__, tokens)), dtype=pl.String)
