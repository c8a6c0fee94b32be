"""The arithmetic of each node of a classic fuzzy tree, for `--steps`."""

from dataclasses import dataclass

import numpy as np

from glasswood.learn.fuzzy.growing import Ending, Node, Recipe
from glasswood.learn.fuzzy.memberships import Memberships
from glasswood.models.fuzzy.conditions import Is


@dataclass(frozen=True)
class FuzzyCandidate:
    variable: str
    score: float
    """The mean of its terms' entropies or ambiguities."""
    parts: list[tuple[Is, float, float]]
    """Each term that has any mass, with its share of the mass and its measure."""


@dataclass(frozen=True)
class FuzzyStep:
    recipe: Recipe
    path: tuple[Is, ...]
    weight: float
    stats: np.ndarray
    measure: float
    candidates: list[FuzzyCandidate]
    winner: str | None
    ending: Ending | None
    """Why the node is a leaf."""


def steps_of(root: Node, data: Memberships, recipe: Recipe) -> list[FuzzyStep]:
    """In reading order."""
    steps, pending = [], [root]
    while pending:
        node = pending.pop()
        pending.extend(reversed(node.children))
        path = tuple(data.terms[term] for term in node.path)
        winner = data.variables[data.owner[node.children[0].path[-1]]].name if node.children else None
        candidates = _candidates(node, data)
        steps.append(
            FuzzyStep(recipe, path, node.weight, node.stats, node.measure, candidates, winner, node.ending)
        )
    return steps


def _candidates(node: Node, data: Memberships) -> list[FuzzyCandidate]:
    if node.scores is None or node.parts is None:
        return []
    shares, measures = node.parts.tolist()
    return [
        FuzzyCandidate(
            data.variables[at].name,
            float(node.scores[at]),
            [(data.terms[term], shares[term], measures[term]) for term in data.terms_of(at) if shares[term]],
        )
        for at in np.flatnonzero(np.isfinite(node.scores)).tolist()
    ]
