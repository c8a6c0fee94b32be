"""Small tables of text, which a terminal and the report each lay out."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Sheet(NamedTuple):
    title: str
    rows: list[list[str]]
    """The headings first. The first column holds names, and the others figures."""
    note: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.title, *(f"  {line}" for line in aligned(self.rows)), self.note]))


def aligned(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> list[str]:
    """A line for each row: the columns in `left` to the left, and figures to the right."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, cell: str) -> str:
        gap = " " * (widths[place] - cell_len(cell))
        return cell + gap if place in left else gap + cell

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]


def left_out(count: int, noun: str) -> str:
    return f"… and {count:,} more {noun}{'s' * (count > 1)}." if count > 0 else ""
