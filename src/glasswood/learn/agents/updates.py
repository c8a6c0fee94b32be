"""One move's learning: Q-learning (Watkins, 1989), SARSA, TD(0) (Sutton, 1988) and the bucket brigade.

The compiled loop and the loop over Gymnasium both call `choose` and `respond`, so they learn alike.
"""

from typing import NamedTuple

import numpy as np

from glasswood.jit import Int, inlined, subroutine
from glasswood.learn.agents.chance import below, uniform
from glasswood.learn.agents.classifiers import Population, auction, reinforce
from glasswood.learn.agents.transitions import Transitions

Q_LEARNING, SARSA, TD, COUNTING = range(4)
REMEMBERED, TRACED = range(2)
TRACE_WIDTH = 10
_PATIENCE = 100.0


class Learner(NamedTuple):
    rule: int
    gamma: float
    alpha: float
    """0 for a rate that falls with the number of updates."""
    epsilon: float
    q: np.ndarray
    tries: np.ndarray
    utilities: np.ndarray
    """For TD, with its number of updates to each in `visits`."""
    visits: np.ndarray
    model: Transitions
    """As last estimated from the counts. TD looks one move ahead in it."""
    random: np.ndarray
    memory: np.ndarray
    """Moves that are yet to be counted: state, action, reward, next state, terminated."""
    trace: np.ndarray
    """The first updates that changed a value: a move's five figures, then those of its arithmetic."""
    filled: np.ndarray
    """The rows of `memory` and `trace` in use, at REMEMBERED and TRACED."""


@inlined
def updated(old: float, alpha: float, reward: float, gamma: float, ahead: float) -> float:
    return old + alpha * (reward + gamma * ahead - old)


@inlined
def _rate(learner: Learner, earlier_updates: Int) -> float:
    return learner.alpha if learner.alpha > 0 else _PATIENCE / (_PATIENCE + earlier_updates)


@inlined
def _best_value(q: np.ndarray, state: Int) -> float:
    best = q[state, 0]
    for action in range(1, q.shape[1]):
        best = max(best, q[state, action])
    return best


@subroutine
def _look_ahead(model: Transitions, utilities: np.ndarray, gamma: float, state: Int, q: np.ndarray) -> None:
    for action in range(len(q)):
        pair, ahead = state * len(q) + action, 0.0
        for outcome in range(model.first[pair], model.first[pair + 1]):
            ahead += model.probability[outcome] * utilities[model.onward[outcome]]
        q[action] = model.mean_reward[pair] + gamma * ahead


@inlined
def choose(learner: Learner, population: Population | None, state: Int) -> int:
    """Any action with probability epsilon, and otherwise any of the best."""
    q, state = learner.q, np.uint64(state)
    if learner.rule == TD and learner.model.n_states:
        _look_ahead(learner.model, learner.utilities, learner.gamma, np.int64(state), q[state])
    if uniform(learner.random) < learner.epsilon:
        return below(learner.random, q.shape[1])
    if population is not None:
        auction(population, np.int64(state), q[state])
    best, chosen, ties = _best_value(q, state), 0, 0
    for action in range(q.shape[1]):
        is_best = q[state, action] == best
        chosen, ties = chosen + action * is_best, ties + is_best
    if ties > 1:
        chosen, passed_over = -1, below(learner.random, ties)
        while passed_over >= 0:
            chosen += 1
            passed_over -= q[state, chosen] == best
    return chosen


@inlined
def respond(
    learner: Learner,
    population: Population | None,
    state: Int,
    action: Int,
    reward: float,
    arrival: Int,
    terminated: bool,
) -> int:
    """Learn from a move, and choose the next. Only termination cuts off the future: truncation does not."""
    state, action, arrival = np.uint64(state), np.uint64(action), np.uint64(arrival)
    q, rule, tries = learner.q, learner.rule, learner.tries[state, action]
    learner.tries[state, action] = tries + 1
    move = (float(state), float(action), reward, float(arrival), 1.0 if terminated else 0.0)
    if population is not None:
        bid = 0.0 if terminated else auction(population, np.int64(arrival), q[arrival])
        payment = reinforce(population, state, action, reward, learner.gamma * bid, learner.random)
        _trace(learner, move, payment)
    elif rule in (Q_LEARNING, SARSA):
        following = choose(learner, population, arrival) if rule == SARSA else 0
        ahead = 0.0 if terminated else q[arrival, following] if rule == SARSA else _best_value(q, arrival)
        old, alpha = float(q[state, action]), _rate(learner, tries)
        q[state, action] = updated(old, alpha, reward, learner.gamma, ahead)
        _trace(learner, move, (old, float(q[state, action]), alpha, ahead, float(following)))
        if rule == SARSA:
            return following
    else:
        if learner.filled[REMEMBERED] < len(learner.memory):
            for at in range(5):
                learner.memory[learner.filled[REMEMBERED], at] = move[at]
            learner.filled[REMEMBERED] += 1
        # An exploring move says nothing of the policy's own utilities.
        if rule == TD and q[state, action] == _best_value(q, state):
            old, alpha = float(learner.utilities[state]), _rate(learner, learner.visits[state])
            ahead = 0.0 if terminated else learner.utilities[arrival]
            learner.utilities[state] = updated(old, alpha, reward, learner.gamma, ahead)
            learner.visits[state] += 1
            _trace(learner, move, (old, float(learner.utilities[state]), alpha, ahead, 0.0))
    return choose(learner, population, arrival)


@inlined
def _trace(learner: Learner, move: tuple[float, ...], figures: tuple[float, ...]) -> None:
    """`figures` start with the value before and after."""
    row = learner.filled[TRACED]
    if row < len(learner.trace) and figures[0] != figures[1]:
        for at in range(5):
            learner.trace[row, at], learner.trace[row, 5 + at] = move[at], figures[at]
        learner.filled[TRACED] += 1
