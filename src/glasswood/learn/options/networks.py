"""The options of Bayesian networks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class NetworkOptions:
    structure: Any = None
    """One of "search", "augmented", "naive", or the path of a BIF file or of a list of edges."""
    edges: Any = None
    """Pairs of a parent and a child, or texts such as "a, b -> c": the whole graph, unless it is searched."""
    forbidden_edges: Any = None
    max_parents: int | None = None
    bins: int | None = None
    """Equal-frequency intervals for each column of numbers or dates."""
    hidden_variables: Mapping[str, int] | None = None
    """Variables that the data lacks, with the number of states of each."""
    find_hidden: bool | None = None
    restarts: int | None = None
    """Random starts of EM for a graph with hidden variables."""
