"""A classifier system's start, and its end: the rules that win an auction somewhere."""

import numpy as np

from glasswood.errors import OptionError
from glasswood.jit import kernel
from glasswood.learn.agents.classifiers import Population, empty_population, leader
from glasswood.learn.agents.solution import Solution
from glasswood.learn.agents.worlds.world import World
from glasswood.models.agents.agent import ValueTable
from glasswood.models.agents.messages import bit_widths, condition_of, messages_of
from glasswood.models.agents.records import Classifier

_MOST_BITS = 52
_FEWEST_RULES, _MOST_RULES = 100, 600
"""For each action."""


def population_for(world: World) -> Population:
    if (n_bits := sum(bit_widths(world.space))) > _MOST_BITS:
        raise OptionError(f"A state takes {n_bits} bits, and a rule holds {_MOST_BITS}. Use fewer features.")
    messages = messages_of(world.space, world.numbers(np.arange(world.n_states)))
    size = min(_MOST_RULES, max(_FEWEST_RULES, 3 * world.n_states))
    return empty_population(messages, n_bits, len(world.actions), size)


def rulebook(world: World, population: Population, states: np.ndarray) -> Solution:
    """The table that the rules amount to in these states, and the rules that decide it."""
    shape = (len(states), len(world.actions))
    leaders, bids = np.empty(shape, np.int64), population.stake * population.strength
    _find_leaders(population, states, leaders)
    is_bid = leaders >= 0 if world.tried is None else (leaders >= 0) & world.tried[states]
    q = np.where(is_bid, bids[np.arange(shape[1]), leaders], np.nan)
    rows, actions = np.arange(len(states)), np.nan_to_num(q, nan=-np.inf).argmax(axis=1)
    heard = is_bid[rows, actions]
    winners = set(zip(actions[heard].tolist(), leaders[rows, actions][heard].tolist(), strict=True))
    classifiers = tuple(
        Classifier(
            condition_of(world.space, int(population.mask[rule]), int(population.bits[rule])),
            rule[0],
            float(population.strength[rule]),
            float(bids[rule]),
            int(population.uses[rule]),
        )
        for rule in sorted(winners, key=lambda rule: (-bids[rule], rule))
    )
    return Solution(ValueTable(states, q, np.nan_to_num(q[rows, actions]), actions), classifiers)


@kernel
def _find_leaders(population: Population, states: np.ndarray, leaders: np.ndarray) -> None:
    for row in range(len(states)):
        for action in range(leaders.shape[1]):
            leaders[row, action] = leader(population, states[row], action)
