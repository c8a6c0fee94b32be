"""Whether a column of texts lists labels, or names classes that happen to hold a separator."""

from collections import defaultdict
from typing import Any, Literal

from glasswood.data.adapters import cells_of
from glasswood.data.cells import Labels, Text, as_labels
from glasswood.data.labels.tags import split_texts

_TEXTS_SEARCHED = 2000
_LEAST_COMBINATIONS = 3
_LEAST_FREE_MEMBERS = 2
_LEAST_FREE_SHARE = 1 / 3


def evidence_of_lists(column: Any, name: str) -> Literal["none", "weak", "strong"]:
    """Weak evidence is lists that differ in length and share members. In strong, the members mix freely.

    >>> evidence_of_lists(["R&D", "Sales", "R&D; Sales"], "team")
    'weak'
    >>> evidence_of_lists(["a", "a|b", "b|c", "a|c"], "tags")
    'strong'
    """
    cells = cells_of(column, name)
    values = as_labels(cells).values if isinstance(cells, Text | Labels) else []
    texts = [value.strip() for value in values[:_TEXTS_SEARCHED] if isinstance(value, str)]
    parts, mark = split_texts(list(filter(None, texts)), None)
    lists = {tuple(filter(None, (str(member).strip().casefold() for member in one))) for one in parts}
    members = [member for one in lists for member in one]
    if len(set(map(len, lists))) < 2 or len(set(members)) == len(members):
        return "none"
    # Commas are as common inside the name of one class.
    return "strong" if mark != "," and _mix_freely(lists) else "weak"


def _mix_freely(lists: set[tuple[str, ...]]) -> bool:
    """A step of a path such as Home|Garden always follows the same step, where a label follows several."""
    before: dict[str, set[str | None]] = defaultdict(set)
    for one in lists:
        for earlier, member in zip((None, *one), one, strict=False):
            before[member].add(earlier)
    later = [member for one in lists for member in one[1:]]
    free = [member for member in later if len(before[member]) > 1]
    return (
        len({frozenset(one) for one in lists if len(one) > 1}) >= _LEAST_COMBINATIONS
        and len(set(free)) >= _LEAST_FREE_MEMBERS
        and len(free) >= _LEAST_FREE_SHARE * len(later)
    )
