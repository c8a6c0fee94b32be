"""What every method ends in: action values for the states that it knows."""

from typing import Any, NamedTuple

import numpy as np

from glasswood.learn.agents.planning import best_actions
from glasswood.learn.agents.transitions import Transitions
from glasswood.learn.agents.worlds.world import World
from glasswood.models.agents.agent import ValueTable
from glasswood.models.agents.records import Classifier, Learning

_MOVES_TO_JUDGE = 4_000_000


class Solution(NamedTuple):
    table: ValueTable
    """Over the world's own states."""
    classifiers: tuple[Classifier, ...] = ()
    learning: Learning = Learning(0.0)
    steps: tuple[Any, ...] = ()

    def policy(self, states: np.ndarray) -> np.ndarray:
        """In an unknown state, the action of the last known one."""
        return self.table.actions[self.table.rows(states)]


def solution_of(
    world: World, q: np.ndarray, model: Transitions | None = None, utilities: np.ndarray | None = None
) -> Solution:
    """`q` covers all states, with NaN for what was not tried. A `model` settles ties."""
    if world.tried is not None and (logged := world.tried & ~np.isnan(q)).any():
        q = np.where(logged, q, np.nan)
    states = np.flatnonzero(~np.isnan(q).all(axis=1))
    known = q[states]
    actions = np.nanargmax(known, axis=1) if model is None else best_actions(model, q)[states]
    best = np.nanmax(known, axis=1) if utilities is None else utilities[states]
    return Solution(ValueTable(states, known, best, actions))


def episodes_to_judge(world: World) -> int:
    """Enough to tell policies apart, at a small part of the cost of learning."""
    return 20 if world.transitions is None else min(1000, max(20, _MOVES_TO_JUDGE // world.limit))
