"""Formats with a document on each line: fastText's, and Annif's short-text TSV."""

import re
from collections.abc import Iterator

from glasswood.data.corpora.corpus import Documents
from glasswood.data.corpora.markup import plain_text
from glasswood.data.origin import Origin

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_FASTTEXT = re.compile(rb"\s*(?:[^\n]*\s)?__label__\S")
_ANNIF = re.compile(rb"\s*[^\t\n]*\t *(?:<[^<>\s]+:[^<>\s]+>|https?://)")
_HEAD = 1 << 20


def is_fasttext(data: bytes) -> bool:
    return bool(_FASTTEXT.match(data[:_HEAD].lstrip().partition(b"\n")[0]))


def is_annif(data: bytes) -> bool:
    return bool(_ANNIF.match(data[:_HEAD].lstrip(b"\r\n").partition(b"\n")[0]))


def numbered_lines(data: bytes) -> Iterator[tuple[int, str]]:
    """Those that are not empty. Splitting bytes leaves Unicode's own line separators inside a document."""
    return ((number, line.decode()) for number, line in enumerate(data.splitlines(), 1) if line.strip())


def fasttext_documents(data: bytes, origin: Origin) -> Documents:
    lines = dict(numbered_lines(data))
    texts = [plain_text(_LABEL.sub("", line).strip()) for line in lines.values()]
    return Documents(texts, list(map(_LABEL.findall, lines.values())), list(map(str, lines)))


def annif_documents(data: bytes, origin: Origin) -> Documents:
    texts, tags, ids = [], [], []
    for number, line in numbered_lines(data):
        text, tab, uris = line.partition("\t")
        if not tab:
            raise origin.error_on(
                number, "There is no tab between the text and its subjects. Join it to its line."
            )
        texts.append(plain_text(text))
        tags.append([uri.strip("<>") for uri in uris.split()])
        ids.append(str(number))
    return Documents(texts, tags, ids)
