"""How often each word occurs in a column of free text. The words are the tagger's, in lower case."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.table import Table
from glasswood.jit import kernel
from glasswood.models.tagging.characters import FOLDED, TABLE, code_points
from glasswood.models.tagging.keys import KeyIndex
from glasswood.models.tagging.tokens import Words, split

_CHARACTERS_A_BATCH = 4_000_000
_MIXER = np.uint64(0x9E37_79B9_7F4A_7C15)


def word_counts(table: Table, column: int, place_of: Mapping[str, int]) -> csr_array:
    """Rows by known words. A word that occurs twice has two entries."""
    indptr, places, rows = _occurrences(table, column, lambda word: place_of.get(word, -1))
    known = places >= 0
    return _matrix(np.concatenate([[0], np.cumsum(known)])[indptr], places[known], len(place_of))[rows]


def vocabulary_and_counts(table: Table, column: int) -> tuple[tuple[str, ...], csr_array]:
    """The words of these rows in sorted order, and the `word_counts` for them."""
    place_of: dict[str, int] = {}
    indptr, places, rows = _occurrences(table, column, lambda word: place_of.setdefault(word, len(place_of)))
    vocabulary = tuple(sorted(place_of))
    ranks = np.argsort([place_of[word] for word in vocabulary])
    return vocabulary, _matrix(indptr, ranks[places], len(vocabulary))[rows]


def _matrix(indptr: np.ndarray, places: np.ndarray, width: int) -> csr_array:
    return csr_array((np.ones(len(places)), places, indptr), (len(indptr) - 1, width))


def _occurrences(
    table: Table, column: int, place_of: Callable[[str], int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words of each distinct text, laid out as a sparse matrix's rows, and which text each row has."""
    keys, rows = np.unique(np.fmax(table.column(column), -1).astype(np.intp), return_inverse=True)
    every = table.texts[table.schema.columns[column].name]
    texts = [every[key] if key >= 0 else "" for key in keys.tolist()]
    batch_of = np.cumsum(list(map(len, texts)), dtype=np.int64) // _CHARACTERS_A_BATCH
    cuts = (np.flatnonzero(np.diff(batch_of)) + 1).tolist()
    batches = [
        _batch(texts[start:stop], place_of) for start, stop in zip([0, *cuts], [*cuts, None], strict=True)
    ]
    lengths, places = map(np.concatenate, zip(*batches, strict=True))
    return np.concatenate([[0], np.cumsum(lengths)]), places, rows


def _batch(texts: Sequence[str], place_of: Callable[[str], int]) -> tuple[np.ndarray, np.ndarray]:
    """Each text's number of words, and their places. Only one of each word is spelled out."""
    codes, bounds = code_points(texts)
    words, lengths = Words.room_for(len(codes)), np.empty(len(texts), np.int64)
    _split_each(codes, bounds, TABLE, words, lengths)
    # The index takes a key's high bits, which a word's last letter hardly reaches.
    same = KeyIndex().add(words.hashes[: lengths.sum()] * _MIXER)
    one_of_each = np.empty(same.max(initial=-1) + 1, np.intp)
    one_of_each[same] = np.arange(len(same))
    folded = (TABLE[codes] & np.uint32(FOLDED)).tobytes().decode("utf-32-le", "surrogatepass")
    spans = zip(words.starts[one_of_each].tolist(), words.ends[one_of_each].tolist(), strict=True)
    return lengths, np.array([place_of(folded[start:end]) for start, end in spans], np.intp)[same]


@kernel
def _split_each(
    codes: np.ndarray, bounds: np.ndarray, table: np.ndarray, words: Words, lengths: np.ndarray
) -> None:
    done = 0
    for text in range(len(lengths)):
        rest = Words(words.starts[done:], words.ends[done:], words.hashes[done:], words.stems[done:])
        count, _ = split(codes[bounds[text] : bounds[text + 1]], table, rest)
        for word in range(count):
            rest.starts[word] += bounds[text]
            rest.ends[word] += bounds[text]
        lengths[text] = count
        done += count
