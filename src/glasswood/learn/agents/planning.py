"""Value iteration (Bellman, 1957) and policy iteration (Howard, 1960)."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from glasswood.errors import OptionError
from glasswood.learn.agents.sweeps import sweeps
from glasswood.learn.agents.transitions import Transitions, transitions_of
from glasswood.models.tree import runs

_RELATIVE_TOLERANCE = 1e-9
_MOST_SWEEPS = 100_000
_MOST_UNDISCOUNTED_BACKUPS = 2_000_000_000


class Plan(NamedTuple):
    values: np.ndarray
    """Each state's utility, and a last 0."""
    changes: list[float]
    """The largest change to a utility in each sweep or round."""


def tolerance_for(transitions: Transitions) -> float:
    return _RELATIVE_TOLERANCE * (float(np.abs(transitions.mean_reward).max()) or 1.0)


def solve(
    transitions: Transitions, gamma: float, tolerance: float, width: int = 0, values: np.ndarray | None = None
) -> Plan:
    """Utilities within `tolerance` of the optimal ones."""
    values = _first_guess(transitions, gamma) if values is None else values.copy()
    most = _MOST_SWEEPS
    if gamma == 1:
        most = min(most, max(2000, _MOST_UNDISCOUNTED_BACKUPS // len(transitions.onward)))
    changes = list(islice(sweeps(transitions, values, gamma, least_change(gamma, tolerance), width), most))
    if len(changes) == most:
        raise OptionError(
            f"The utilities still move after {most:,} sweeps, as when a loop pays for ever. Lower --gamma."
        )
    return Plan(values, changes)


def least_change(gamma: float, tolerance: float) -> float:
    """Without a discount there is no bound on the error, and this margin stands in for one."""
    return tolerance * (1 - gamma if gamma < 1 else 1e-3)


def _first_guess(transitions: Transitions, gamma: float) -> np.ndarray:
    """What a typical state is worth if no end is ever reached. States far from one then need no work."""
    values = np.zeros(transitions.n_states + 1)
    if gamma < 1:
        rewards = transitions.mean_reward.reshape(-1, transitions.n_actions)
        best = rewards[:: len(rewards) // 10_000 + 1].max(axis=1)
        values[:-1] = min(0.0, float(np.quantile(best, 0.25, method="lower"))) / (1 - gamma)
    return values


def action_values(transitions: Transitions, values: np.ndarray, gamma: float) -> np.ndarray:
    q = transitions.mean_reward + gamma * (transitions.matrix() @ values)
    return q.reshape(-1, transitions.n_actions)


def value_iteration(transitions: Transitions, gamma: float, width: int = 0) -> Plan:
    _check_ends(transitions, gamma)
    return solve(transitions, gamma, tolerance_for(transitions), width)


def policy_iteration(transitions: Transitions, gamma: float, width: int = 0) -> Plan:
    _check_ends(transitions, gamma)
    tolerance, states = tolerance_for(transitions), np.arange(transitions.n_states)
    # Without a discount, only a policy that reaches an end has utilities.
    actions = best_actions(transitions, np.zeros((len(states), transitions.n_actions)))
    values, changes = _first_guess(transitions, gamma), []
    while True:
        before, (values, _) = values, solve(_following(transitions, actions), gamma, tolerance, width, values)
        changes.append(float(np.abs(values - before).max()))
        q = action_values(transitions, values, gamma)
        improves = q.max(axis=1) > q[states, actions] + 2 * tolerance
        if not improves.any():
            return Plan(values, changes)
        actions = np.where(improves, q.argmax(axis=1), actions)


def _following(transitions: Transitions, actions: np.ndarray) -> Transitions:
    """The process that has only these actions."""
    n_states, first = transitions.n_states, transitions.first.astype(np.int64)
    pairs = np.arange(n_states) * transitions.n_actions + actions
    lengths = first[pairs + 1] - first[pairs]
    kept = runs(first[pairs], lengths)
    outcomes = (part[kept] for part in (transitions.probability, transitions.reward, transitions.arrival))
    probability, reward, arrival = outcomes
    state, ends = np.repeat(np.arange(n_states), lengths), transitions.onward[kept] == n_states
    return transitions_of((n_states, 1), state, probability, reward, arrival, ends)


def best_actions(transitions: Transitions, q: np.ndarray) -> np.ndarray:
    """Of actions that tie, the likeliest to near an end. The first might circle for ever."""
    q = np.nan_to_num(q, nan=-np.inf)
    tied = q >= q.max(axis=1, keepdims=True) - 2 * tolerance_for(transitions)
    state, pair = _sources(transitions)
    usable = tied.ravel()[pair]
    distance = _distances(transitions.onward[usable], state[usable], transitions.n_states, len(q))
    nearing = transitions.probability * (distance[transitions.onward] < distance[state])
    progress = np.bincount(pair, nearing, q.size).reshape(q.shape).round(9)
    return np.where(tied, progress, -1).argmax(axis=1)


def reachable(transitions: Transitions) -> np.ndarray:
    """Whether an agent can have to act in each state."""
    beginning = transitions.n_states + 1
    tails = np.append(_sources(transitions)[0], np.full(len(transitions.starts), beginning))
    heads = np.append(transitions.onward, transitions.starts)
    return np.isfinite(_distances(tails, heads, beginning, beginning)[:-2])


def _check_ends(transitions: Transitions, gamma: float) -> None:
    if gamma < 1:
        return
    n_states = transitions.n_states
    distances = _distances(transitions.onward, _sources(transitions)[0], n_states, n_states)
    if stuck := np.count_nonzero(np.isinf(distances)):
        raise OptionError(
            f"No episode can terminate from {stuck:,} of the states, so without a discount their utilities "
            "have no limit. Give a --gamma below 1."
        )


def _sources(transitions: Transitions) -> tuple[np.ndarray, np.ndarray]:
    """Each outcome's state and pair."""
    pair = np.repeat(np.arange(len(transitions.mean_reward), dtype=np.int32), np.diff(transitions.first))
    return pair // transitions.n_actions, pair


def _distances(tails: np.ndarray, heads: np.ndarray, origin: int, last: int) -> np.ndarray:
    """The fewest edges from `origin` to each node up to `last`."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    graph = csr_array(
        (np.ones(len(tails)), (tails.astype(np.int32), heads.astype(np.int32))), (last + 1,) * 2
    )
    return dijkstra(graph, indices=origin, unweighted=True)
