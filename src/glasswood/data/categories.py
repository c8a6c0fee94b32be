"""Which spellings are one category, in training and in prediction."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count

import numpy as np

from glasswood.data.cells import Labels
from glasswood.data.origin import Origin, listed, quoted
from glasswood.data.schema import Label

LONGEST_CODE = 2
"""Up to this length letter case has meaning, as in the genotypes Aa and aa."""

# Full-width letters become ASCII, and invisible spaces go. NFKC would also merge m² with m2.
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys([0x200B, 0xFEFF])
_TRUTH_PAIRS = (("false", "true"), ("no", "yes"), ("f", "t"), ("n", "y"))
_TRUTH = {word: bool(place) for pair in (*_TRUTH_PAIRS, ("0", "1")) for place, word in enumerate(pair)}
_PLAIN_NUMBER = re.compile(r"[+-]?(?:0|[1-9]\d{0,30})(?:[.,]\d+)?(?:[eE][+-]?\d+)?")


def text_of(value: Label) -> str:
    """The name of a category. The numbers 1 and 1.0 have the same."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def folded(text: str) -> str:
    """What all spellings of a category have in common."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_FORMS)
    text = " ".join(text.rstrip("\0").split())
    if len(text) > LONGEST_CODE and text[-1] == "." and text[-2].isalpha():
        text = text[:-1]
    lower = text.casefold()
    return lower if len(text) > LONGEST_CODE or lower == "no" else text


def is_truth_pair(categories: Sequence[str]) -> bool:
    return len(categories) == 2 and tuple(sorted(map(str.lower, categories))) in _TRUTH_PAIRS


@dataclass(slots=True)
class Merged:
    """The categories of a column, and where each of its distinct values went (None for a blank)."""

    categories: list[str]
    positions: Sequence[int | None]
    spellings: dict[str, int]


def merge(labels: Labels, name: str, origin: Origin) -> Merged:
    """Sorted categories, each named by its commonest spelling. Typed and declared values stay as they are."""
    values = labels.values
    if labels.declared or labels.stored_as != "text":
        return Merged([text_of(value) for value in values], range(len(values)), {})
    keys = [folded(value) for value in values]
    if all(keys) and len(set(map(str.lower, keys))) == len(keys) and values == list(map(str.strip, values)):
        categories = sorted(values, key=str.lower if is_truth_pair(values) else None)
        return Merged(categories, list(map(dict(zip(categories, count())).get, values)), {})
    if len(keys) <= 16 and is_truth_pair(list({key.lower() for key in keys if key})):
        keys = [key.lower() for key in keys]
    names = {key: value.strip() for key, value in zip(keys, values, strict=True)}
    if any_merged := len(names) < len(keys):
        names = _commonest_spellings(keys, labels)
    names.pop("", None)
    order = sorted(names, key=str.lower if is_truth_pair(list(names)) else names.__getitem__)
    place_of = {key: place for place, key in enumerate(order)}
    others = sorted(
        (value, key) for key, value in zip(keys, values, strict=True) if key and value != names[key]
    )
    if any_merged and others:
        # Padding alone comes last: it is the least likely to surprise.
        by_interest = sorted(others, key=lambda pair: pair[0].strip() == names[pair[1]])
        pairs = (f"{quoted(value)} into {quoted(names[key])}" for value, key in by_interest)
        origin.note(f"In {quoted(name)}, spellings were merged: {listed(pairs, len(others))}.")
    spellings = {value: place_of[key] for value, key in others}
    return Merged([names[key] for key in order], [place_of.get(key) for key in keys], spellings)


def _commonest_spellings(keys: list[str], labels: Labels) -> dict[str, str]:
    tallies: dict[tuple[str, str], int] = {}
    for key, value, n_rows in zip(keys, labels.values, labels.counts().tolist(), strict=True):
        tallies[key, value.strip()] = tallies.get((key, value.strip()), 0) + n_rows
    # The best comes last. Ties do not depend on the order of the rows: Sunny, then sunny, then SUNNY.
    return dict(sorted(tallies, key=lambda pair: (tallies[pair], pair[1].istitle(), pair[1])))


def keys_of(labels: Labels, positions: Sequence[float | None]) -> np.ndarray:
    return np.array([*positions, None], np.float64).take(labels.codes)


class Matcher:
    """Finds a value among known categories: as written, then in another spelling, then as a number."""

    def __init__(self, categories: tuple[str, ...]) -> None:
        self.categories = categories
        self.exact = {category: place for place, category in enumerate(categories)}

    def find(self, value: Label) -> int | None:
        text = text_of(value)
        if text in self.exact:
            return self.exact[text]
        if folded(text) in self._loose:
            return self._loose[folded(text)]
        if self._truths:
            return self._truths.get(_TRUTH.get(_as_number(text).lower()))
        return self._numbers.get(_as_number(text))

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        return _unless_shared(list(map(folded, self.categories)))

    @cached_property
    def _numbers(self) -> dict[str, int | None]:
        return _unless_shared(list(map(_as_number, self.categories)))

    @cached_property
    def _truths(self) -> dict[bool | None, int]:
        if not is_truth_pair(self.categories):
            return {}
        return {_TRUTH[category.lower()]: place for place, category in enumerate(self.categories)}


@lru_cache(maxsize=1024)
def matcher(categories: tuple[str, ...]) -> Matcher:
    return Matcher(categories)


def _unless_shared(keys: list[str]) -> dict[str, int | None]:
    places: dict[str, int | None] = {}
    for place, key in enumerate(keys):
        places[key] = None if key in places else place
    return places


def _as_number(text: str) -> str:
    """1.0 and 1 alike, but not 01: a leading zero makes a code. Nor 1,000, which may be a thousand."""
    text = text.strip()
    if not _PLAIN_NUMBER.fullmatch(text) or re.search(r",\d{3}$", text):
        return text
    return text_of(int(text) if text.lstrip("+-").isdigit() else float(text.replace(",", ".")))


def natural_order(category: str) -> tuple[float, list[str | int]]:
    """A sort key that puts 9 before 10, and "5-9" before "10-14"."""
    number = float(category.replace(",", ".")) if _PLAIN_NUMBER.fullmatch(category) else np.inf
    pieces = re.split(r"(\d{1,18})", category.casefold())
    return number, [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
