"""A recipe says which tree the grower grows."""

from typing import Literal, NamedTuple

GINI, ENTROPY, SQUARED_ERROR, LABEL_ENTROPY = range(4)
CRITERIA: tuple[Literal["gini", "entropy", "squared_error"], ...] = (
    "gini",
    "entropy",
    "squared_error",
    "entropy",
)

UNLIMITED = 2**31 - 1


class Recipe(NamedTuple):
    """Kernels are compiled for these types, so a float field takes a float, never an int.

    LABEL_ENTROPY and `columns_drawn` grow binary trees under the limits, with no charges or look-ahead.
    """

    criterion: int
    multiway: bool = False
    """A branch for each category, not two groups of them."""
    quinlan: bool = False
    """C4.5's ways: gain ratio, its charge on thresholds, and blanks shared among the branches."""
    max_depth: int = UNLIMITED
    min_leaf: float = 0.0
    min_gain: float = 0.0
    """For each unit of the node's weight."""
    min_merit: float = 0.0
    """The weighted gain, less its charge, that a test needs below the depths that look ahead."""
    min_merit_aside: float = 0.0
    """The same under a runner-up."""
    chance: float = 0.0
    """How much of the gain that a column would reach by luck is charged against it."""
    rare: float = 0.0
    """Where a column has many categories, those with less weight than this stay together."""
    options: tuple[int, int, int, int] = (1, 1, 1, 1)
    """How many columns to try at each of the top depths, growing a subtree for each."""
    hunches: tuple[int, int] = (-1, -1)
    """Columns to try at the root with an even cut, whatever their gain. Any -1 comes last."""
    every_column: bool = False
    """Score each column in full, even one that cannot win."""
    columns_drawn: int = UNLIMITED
    """How many columns each node draws at random to choose among."""

    @property
    def copies_rows(self) -> bool:
        """Whether a row can be in several pending nodes at once."""
        return self.quinlan or max(self.options) > 1 or self.hunches[0] >= 0
