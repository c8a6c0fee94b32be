"""What each effort buys."""

import math
from dataclasses import dataclass

from glasswood.errors import OptionError


@dataclass(frozen=True)
class Recipe:
    shares: tuple[float, ...]
    """The weight of words, stems, pairs of stems, the title's stems and the title's runs of letters."""
    epochs: int
    held_out: int
    """Folds are fitted until so many documents have been scored unseen."""
    shortlist: int
    units: int
    steps: int

    @property
    def lengths(self) -> tuple[float, ...]:
        return tuple(round(share / math.hypot(*self.shares), 4) for share in self.shares)


RECIPES = {
    "best": Recipe((1, 1, 1, 0.5, 1), epochs=5, held_out=9000, shortlist=20, units=32, steps=3000),
    "fast": Recipe((1, 0, 0, 0.6, 0), epochs=3, held_out=1500, shortlist=12, units=16, steps=400),
}


def recipe_for(effort: str) -> Recipe:
    if not isinstance(effort, str) or effort not in RECIPES:
        raise OptionError(f"The effort cannot be {effort!r}. Give best or fast.")
    return RECIPES[effort]
