"""How wide text will be, without a font at hand, and how to break it into lines.

Pictures ask for Arial, whose widths Helvetica and Liberation Sans share. Other scripts get a generous guess.
"""

import re
import unicodedata
from functools import lru_cache

_EMS = {
    letter: ems
    for ems, letters in {
        0.25: "ijl'",
        0.28: " !,./:;I[\\]ft|",
        0.36: '"()-`r{}·',
        0.50: "Jcksvxyz*^",
        0.56: "#$0123456789?L_abdeghnopqu–",
        0.62: "+<=>~FTZ≤≥",
        0.67: "&ABEKPSVXY",
        0.73: "CDHNRUw",
        0.78: "GOQ",
        0.84: "Mm",
        0.89: "%",
        1.02: "@W…",
    }.items()
    for letter in letters
}
_BOLD_WIDENING = 1.12
# A line ends after a space or a joining mark or, where a piece has none and is too long, after any letter.
_PIECES = re.compile(r"[^\s_/-]*[\s_/-]*")


@lru_cache(maxsize=4096)
def _ems(letter: str, bold: bool) -> float:
    if unicodedata.east_asian_width(letter) in "WF" and unicodedata.category(letter) != "So":
        return 1.02
    return _regular_ems(letter) * (_BOLD_WIDENING if bold else 1)


def _regular_ems(letter: str) -> float:
    if (base := unicodedata.normalize("NFD", letter)[0]) in _EMS:
        return _EMS[base]
    category = unicodedata.category(letter)
    if category in ("Mn", "Me", "Cf"):
        return 0.0
    if category == "So":
        return 1.3
    return 1.02 if category == "Lu" else 0.8


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_ems(letter, bold) for letter in text)


def wrap(text: str, width: float, size: float, max_lines: int, bold: bool = False) -> list[str]:
    """Lines of at most `width`. The last ends in an ellipsis if some text is left over."""
    lines = [""]
    for piece in _PIECES.findall(text):
        for part in [piece] if text_width(piece.rstrip(), size, bold) <= width else piece:
            if lines[-1] and text_width((lines[-1] + part).rstrip(), size, bold) > width:
                if len(lines) == max_lines:
                    last = lines.pop() + part
                    while last and text_width(last + "…", size, bold) > width:
                        last = last[:-1]
                    return [line.strip() for line in (*lines, last.rstrip() + "…")]
                lines.append("")
            lines[-1] += part
    return [line.strip() for line in lines]
