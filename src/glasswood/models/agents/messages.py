"""States as the bit strings that a classifier system matches, and its conditions in words."""

import numpy as np

from glasswood.models.agents.states import StateSpace
from glasswood.models.wording import listing, visible

WILDCARD = "#"
_MOST_PLACES_NAMED = 8


def bit_widths(space: StateSpace) -> list[int]:
    return [max(1, (size - 1).bit_length()) for size in space.shape]


def messages_of(space: StateSpace, states: np.ndarray) -> np.ndarray:
    """Each feature's place in binary, joined."""
    messages = np.zeros(len(states), np.int64)
    for width, places in zip(bit_widths(space), space.places(states), strict=True):
        messages = messages << width | places
    return messages


def condition_of(space: StateSpace, mask: int, bits: int) -> str:
    """`mask` marks the bits that are specified."""
    widths = bit_widths(space)
    symbols = (str(bits >> at & 1) if mask >> at & 1 else WILDCARD for at in reversed(range(sum(widths))))
    return " ".join("".join(next(symbols) for _ in range(width)) for width in widths)


def condition_words(space: StateSpace, condition: str) -> str:
    parts = []
    for feature, pattern in enumerate(condition.split()):
        mask = int(pattern.replace("0", "1").replace(WILDCARD, "0"), 2)
        size = space.shape[feature]
        places = np.flatnonzero(np.arange(size) & mask == int(pattern.replace(WILDCARD, "0"), 2))
        if len(places) < size:
            names = [space.place_text(feature, place) for place in places[:_MOST_PLACES_NAMED].tolist()]
            names += [f"{len(places) - len(names):,} more"] * (len(places) > len(names))
            parts.append(f"{visible(space.columns[feature].name)} is {listing(names)}")
    return " and ".join(parts) or "always"
