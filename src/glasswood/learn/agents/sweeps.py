"""The Bellman equation, solved in place on sparse transitions.

States are backed up in blocks, and a block is skipped while nothing that it leads to has moved. The sweeps
turn through the four corners of the state space, so that a value crosses a grid in a few of them.
"""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np

from glasswood.jit import Int, inlined, kernel
from glasswood.learn.agents.transitions import Transitions

_BLOCK = 32


class _Blocks(NamedTuple):
    bounds: np.ndarray
    first_link: np.ndarray
    links: np.ndarray
    """The blocks that each block leads to."""
    moved: np.ndarray
    """The sum, over a block's backups, of the largest change in it."""
    heeded: np.ndarray
    """The sum of `moved` over a block's links, when it was last backed up."""


def sweeps(
    transitions: Transitions, values: np.ndarray, gamma: float, least_change: float, width: int
) -> Iterator[float]:
    """Improve `values`, and yield each sweep's largest change. `width` is the length of a row of states.

    When it stops, no backup would change a value by more than `gamma * least_change`.
    """
    n_states = transitions.n_states
    width = width if width >= _BLOCK and n_states % width == 0 else n_states
    corners = np.arange(0, n_states, width)[:, None] + np.arange(0, width, _BLOCK)
    blocks = _linked_blocks(transitions, np.append(corners, n_states))
    numbers = np.arange(corners.size).reshape(corners.shape)
    turns = ((1, 1), (1, -1), (-1, 1), (-1, -1))
    for order, way in cycle([(numbers[::down, ::way].flatten(), way) for down, way in turns]):
        change = _sweep(transitions, blocks, order, way, values, float(gamma), least_change)
        if change < 0:
            return
        yield change


def _linked_blocks(transitions: Transitions, bounds: np.ndarray) -> _Blocks:
    n_blocks = len(bounds) - 1
    block_of = np.repeat(np.arange(n_blocks + 1, dtype=np.uint32), np.append(np.diff(bounds), 1))
    # Pages of `links` that are never written take no memory.
    first_link, links = np.zeros(n_blocks + 1, np.int64), np.empty(len(transitions.onward), np.uint32)
    blocks = _Blocks(bounds, first_link, links, np.zeros(n_blocks + 1), np.full(n_blocks, -np.inf))
    _link(transitions, blocks, block_of, np.full(n_blocks + 1, -1))
    return blocks


@kernel
def _link(transitions: Transitions, blocks: _Blocks, block_of: np.ndarray, last_from: np.ndarray) -> None:
    count, first, n_actions = 0, transitions.first, transitions.n_actions
    for block in range(len(blocks.heeded)):
        start, stop = blocks.bounds[block], blocks.bounds[block + 1]
        for outcome in range(first[start * n_actions], first[stop * n_actions]):
            target = block_of[transitions.onward[outcome]]
            if last_from[target] != block:
                last_from[target], blocks.links[count] = block, target
                count += 1
        blocks.first_link[block + 1] = count


@kernel
def _sweep(
    transitions: Transitions,
    blocks: _Blocks,
    order: np.ndarray,
    way: int,
    values: np.ndarray,
    gamma: float,
    least_change: float,
) -> float:
    """The largest change, or -1 if no block needed a backup."""
    largest = -1.0
    for block in order:
        moved = 0.0
        for link in range(blocks.first_link[block], blocks.first_link[block + 1]):
            moved += blocks.moved[blocks.links[link]]
        if moved - blocks.heeded[block] <= least_change:
            continue
        start, stop, change = blocks.bounds[block], blocks.bounds[block + 1], 0.0
        for offset in range(stop - start):
            state = np.uint64(start + offset if way > 0 else stop - 1 - offset)
            value = _backup(transitions, state, values, gamma)
            change = max(change, abs(value - values[state]))
            values[state] = value
        blocks.heeded[block] = moved
        blocks.moved[block] += change
        largest = max(largest, change)
    return largest


@inlined
def _backup(transitions: Transitions, state: Int, values: np.ndarray, gamma: float) -> float:
    best, n_actions, one = -np.inf, np.uint64(transitions.n_actions), np.uint64(1)
    for pair in range(state * n_actions, (state + one) * n_actions):
        ahead, staying = 0.0, 0.0
        for outcome in range(np.uint64(transitions.first[pair]), np.uint64(transitions.first[pair + one])):
            target = transitions.onward[outcome]
            if target == state:
                staying += transitions.probability[outcome]
            else:
                ahead += transitions.probability[outcome] * values[target]
        value = transitions.mean_reward[pair] + gamma * ahead
        if staying > 0:
            # A loop back to the state is solved outright, and not by many sweeps.
            leaving = 1 - gamma * staying
            value = value / leaving if leaving > 1e-9 else value + values[state]
        best = max(best, value)
    return best
