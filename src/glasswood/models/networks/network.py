"""A network as plain data: variables, their parents and their tables."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glasswood.models.networks.graph import Graph, parents_first

UNKNOWN = -1
"""The code of a variable whose state is not known. Any other code is a position among its states."""

MOST_VARIABLES = 2_000
MOST_PARENTS = 30
MOST_CELLS = 5_000_000
"""In all tables together."""


@dataclass(frozen=True)
class Variable:
    name: str
    states: tuple[str, ...]
    column: int | None = None
    """Its position in the schema. The target and hidden variables have none."""
    cuts: tuple[float, ...] = ()
    """For numbers and dates, the keys between the states. A key on a cut is in the state below."""
    kept: tuple[int, ...] = ()
    """Of a column with too many categories, those with a state of their own. The last state has the rest."""


def n_cells(graph: Graph, sizes: Sequence[int]) -> list[int]:
    """Of each variable's table."""
    return [math.prod(sizes[at] for at in (*parents, child)) for child, parents in enumerate(graph)]


def n_parameters(graph: Graph, sizes: Sequence[int]) -> int:
    """A row of a table sums to 1, so its last probability is not free."""
    return sum(cells - cells // size for cells, size in zip(n_cells(graph, sizes), sizes, strict=True))


@dataclass(frozen=True, eq=False)
class Network:
    variables: tuple[Variable, ...]
    graph: Graph
    probabilities: np.ndarray
    """The tables, flattened and one after another."""

    @cached_property
    def sizes(self) -> list[int]:
        return [len(variable.states) for variable in self.variables]

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @cached_property
    def tables(self) -> list[np.ndarray]:
        """Each has an axis for each parent, and then one for the variable itself."""
        pieces = np.split(self.probabilities, np.cumsum(n_cells(self.graph, self.sizes))[:-1])
        return [
            piece.reshape([self.sizes[at] for at in (*self.graph[child], child)])
            for child, piece in enumerate(pieces)
        ]

    def sample(self, n_rows: int, random: np.random.Generator) -> np.ndarray:
        """Rows by variables, as codes."""
        codes = np.empty((len(self.variables), n_rows), np.int32)
        for variable in parents_first(self.graph):
            bounds = self.tables[variable].cumsum(axis=-1)
            bounds = (bounds / bounds[..., -1:])[tuple(codes[list(self.graph[variable])])]
            codes[variable] = (random.random((n_rows, 1)) >= bounds).sum(axis=1)
        return codes.T
