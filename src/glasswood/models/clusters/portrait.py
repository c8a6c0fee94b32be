"""What was measured about a clustering. All of it is aggregate, since it travels in the model file."""

from typing import Literal

from glasswood.models.results import Record

FEWEST_ROWS = 12
"""Fewer rows cannot show a valley between groups."""


class Profile(Record, frozen=True):
    """Some rows of the training data: a cluster, a node of the hierarchy, or all of them."""

    rows: int
    cost: float
    """Their squared distances from their centre, as a share of all rows' from theirs."""
    centre: tuple[float | None, ...]
    """By coordinate; None where fewer than two cells are known."""
    means: tuple[float | None, ...]
    """By coordinate, in the user's units: a column's mean, or a category's share."""


class Quality(Record, frozen=True):
    clusters: int
    explained: float
    """The share of the variation that lies between the clusters."""
    silhouette: float | None = None


class Association(Record, frozen=True):
    columns: tuple[int, int]
    measure: Literal["rank correlation", "correlation ratio", "Cramér's V"]
    strength: float
    pattern: str


class Portrait(Record, frozen=True):
    """What holds for the data, wherever a hierarchy is cut."""

    whole: Profile
    sampled: int
    """The rows that were searched and profiled. Sizes count all rows."""
    groups: int
    """How many groups stand apart; 1 where the data shows no clusters."""
    curve: tuple[Quality, ...] = ()
    associations: tuple[Association, ...] = ()
