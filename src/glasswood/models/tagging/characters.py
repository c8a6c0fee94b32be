"""What the tokeniser knows about each code point: its role in a word, and its lower-case form."""

import unicodedata
from collections.abc import Sequence

import numpy as np

LETTER, SIGN, MARK, UNSPACED, BREAK, SPACE, OTHER = range(1, 8)
"""A SIGN ends words such as c++. An UNSPACED character is a word by itself. A BREAK ends a line."""

ROLE_SHIFT = 24
FOLDED = (1 << ROLE_SHIFT) - 1

_UNSPACED_SCRIPTS = (
    "CJK",
    "HIRAGANA",
    "KATAKANA",
    "THAI",
    "LAO ",
    "KHMER",
    "MYANMAR",
    "TIBETAN",
    "IDEOGRAPHIC",
)
_JOINERS = "\u200c\u200d"


def _entry(character: str) -> int:
    category = unicodedata.category(character)
    folded = unicodedata.normalize("NFKC", character).casefold()
    # İ folds to i and a dot, which its other spellings lack.
    folded = folded[0] if len(folded) == 1 or character == "İ" else character.lower()[0]
    if category[0] == "M" or character in _JOINERS:
        role = MARK
    elif category[0] in "LN":
        role = UNSPACED if unicodedata.name(folded, "").startswith(_UNSPACED_SCRIPTS) else LETTER
    elif category == "So":
        role = UNSPACED
    elif folded in "+#":
        role = SIGN
    else:
        role = BREAK if character == "\n" else SPACE if character.isspace() else OTHER
    return role << ROLE_SHIFT | ord(folded)


# Describing all of Unicode would take a second, so entries are made as characters turn up. Threads that
# race here write the same value.
TABLE = np.zeros(0x110000, np.uint32)
TABLE[:128] = [_entry(chr(code)) for code in range(128)]


def code_points(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The texts end to end, each with its entry in `TABLE`, and where each text starts and the last ends."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    beyond_ascii = codes[codes > 127]
    for code in set(beyond_ascii[TABLE[beyond_ascii] == 0].tolist()):
        TABLE[code] = _entry(chr(code))
    return codes, np.cumsum([0, *map(len, texts)])
