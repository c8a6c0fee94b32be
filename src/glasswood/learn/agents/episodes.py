"""Episodes of learning and of play: compiled where the transitions are known, and else through Gymnasium."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from glasswood.errors import DataError
from glasswood.jit import kernel
from glasswood.learn.agents.chance import word
from glasswood.learn.agents.classifiers import Population
from glasswood.learn.agents.transitions import Transitions, drawn_move, drawn_start
from glasswood.learn.agents.updates import Learner, choose, respond
from glasswood.learn.agents.worlds.world import World
from glasswood.models.agents.records import Returns

Policy = Callable[[np.ndarray], np.ndarray]
"""From a world's states to the positions of their actions."""

_LARGEST_REWARD = 1e100
_MOVES_OF_A_FULL_EPISODE = 50


class Played(NamedTuple):
    returns: Returns
    visits: np.ndarray
    """For each state."""


def practise(
    world: World, learner: Learner, population: Population | None, most_moves: int, most_episodes: int
) -> tuple[int, int, float]:
    """Learn from whole episodes until either quota is met. Returns the moves, episodes and sum of rewards."""
    if world.transitions is not None:
        return _practise(world.transitions, world.limit, learner, population, most_moves, most_episodes)
    moves, episodes, total = 0, 0, 0.0
    while moves < most_moves and episodes < most_episodes:
        # Seeding costs more than a short episode, so a stage does it once.
        state = _reset(world, None if episodes else int(learner.random[0]))
        action = _choose(learner, population, state)
        for _ in range(world.limit):
            arrival, reward, terminated, truncated = _step(world, action)
            action = _respond(learner, population, (state, action, reward, arrival, terminated))
            state, moves, total = arrival, moves + 1, total + reward
            if terminated or truncated:
                break
        episodes += 1
    return moves, episodes, total


@kernel
def _choose(learner: Learner, population: Population | None, state: int) -> int:
    return choose(learner, population, state)


@kernel
def _respond(learner: Learner, population: Population | None, move: tuple[int, int, float, int, bool]) -> int:
    return respond(learner, population, *move)


@kernel
def _practise(
    transitions: Transitions,
    limit: int,
    learner: Learner,
    population: Population | None,
    most_moves: int,
    most_episodes: int,
) -> tuple[int, int, float]:
    moves, episodes, total = 0, 0, 0.0
    while moves < most_moves and episodes < most_episodes:
        state = drawn_start(transitions, learner.random)
        action = choose(learner, population, state)
        for _ in range(limit):
            arrival, reward, terminated = drawn_move(transitions, state, action, learner.random)
            action = respond(learner, population, state, action, reward, arrival, terminated)
            state, moves, total = arrival, moves + 1, total + reward
            if terminated:
                break
        episodes += 1
    return moves, episodes, total


def play(
    world: World, policy: Policy, gamma: float, episodes: int, random: np.ndarray, *, exactly: bool = False
) -> Played:
    """Follow a policy. The same `random` gives each episode the same luck, whatever the policy.

    Gymnasium's episodes are few because they are slow, so short ones are played more often, unless `exactly`.
    """
    results, visits = np.zeros((episodes, 4)), np.zeros(world.n_states, np.int64)
    if world.transitions is not None:
        actions = policy(np.arange(world.n_states)).astype(np.int64)
        _play(world.transitions, world.limit, actions, gamma, random.copy(), random.copy(), results, visits)
    else:
        least_moves = 0 if exactly else _MOVES_OF_A_FULL_EPISODE * episodes
        results = np.array(
            list(_play_live(world, policy, gamma, episodes, least_moves, int(random[0]), visits))
        )
        episodes = len(results)
    mean, discounted, moves, terminated = results.mean(axis=0).tolist()
    error = float(results[:, 0].std(ddof=1)) / math.sqrt(episodes) if episodes > 1 else 0.0
    return Played(Returns(episodes, mean, error, discounted, moves, terminated), visits)


@kernel
def _play(
    transitions: Transitions,
    limit: int,
    actions: np.ndarray,
    gamma: float,
    seeds: np.ndarray,
    random: np.ndarray,
    results: np.ndarray,
    visits: np.ndarray,
) -> None:
    for result in results:
        random[0] = word(seeds)
        state, weight = drawn_start(transitions, random), 1.0
        for _ in range(limit):
            visits[state] += 1
            state, reward, terminated = drawn_move(transitions, state, actions[state], random)
            result[0] += reward
            result[1] += weight * reward
            result[2] += 1
            # Arithmetic on the smallest floats is slow.
            weight = weight * gamma if weight > 1e-200 else 0.0
            if terminated:
                result[3] = 1
                break


def _play_live(
    world: World, policy: Policy, gamma: float, episodes: int, least_moves: int, seed: int, visits: np.ndarray
) -> Iterator[tuple[float, float, int, bool]]:
    action_in = cache(lambda state: int(policy(np.array([state]))[0]))
    episode = all_moves = 0
    while episode < episodes or all_moves < least_moves:
        state, total, discounted, moves = _reset(world, seed + episode), 0.0, 0.0, 0
        terminated = truncated = False
        while not (terminated or truncated or moves == world.limit):
            visits[state] += 1
            state, reward, terminated, truncated = _step(world, action_in(state))
            total, discounted, moves = total + reward, discounted + gamma**moves * reward, moves + 1
        episode, all_moves = episode + 1, all_moves + moves
        yield total, discounted, moves, terminated


def _reset(world: World, seed: int | None) -> int:
    # Some environments pass the seed to code that takes only 32 bits.
    return world.space.state_of(world.env.reset(seed=seed and seed % 2**31)[0])


def _step(world: World, action: int) -> tuple[int, float, bool, bool]:
    observation, reward, terminated, truncated, _ = world.env.step(world.moves[action])
    if not abs(reward) < _LARGEST_REWARD:
        raise DataError(f"{world.record.name} gave a reward of {reward}. Rewards must be finite numbers.")
    try:
        state = world.space.state_of(observation)
    except DataError:
        # Nothing follows termination, so its observation may lie outside the space.
        if not terminated:
            raise
        state = 0
    return state, float(reward), bool(terminated), truncated
