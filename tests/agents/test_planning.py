"""Value and policy iteration against the Bellman equation on dense arrays."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glasswood import agents
from glasswood.errors import OptionError
from glasswood.learn.agents import planning
from glasswood.learn.agents.settings import Settings
from glasswood.learn.agents.transitions import transitions_of
from glasswood.learn.agents.worlds.opening import open_world


def naive_values(transitions, gamma):
    matrix, values = transitions.matrix(), np.zeros(transitions.n_states + 1)
    for _ in range(int(np.log(1e-13) / np.log(max(gamma, 0.1)))):
        q = transitions.mean_reward + gamma * (matrix @ values)
        values[:-1] = q.reshape(transitions.n_states, -1).max(axis=1)
    return values


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 100), st.integers(1, 4), st.sampled_from([0.0, 0.5, 0.95]))
def test_random_processes(seed, n_states, n_actions, gamma):
    random = np.random.default_rng(seed)
    pair = np.repeat(np.arange(n_states * n_actions), random.integers(1, 4, n_states * n_actions))
    weights, size = random.random(len(pair)), len(pair)
    outcomes = random.normal(size=size), random.integers(n_states, size=size), random.random(size) < 0.1
    transitions = transitions_of(
        (n_states, n_actions), pair, weights / np.bincount(pair, weights)[pair], *outcomes
    )
    expected = naive_values(transitions, gamma)
    for solver in (planning.value_iteration, planning.policy_iteration):
        assert solver(transitions, gamma).values == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("tolerance", [1.0, 1e-2, 1e-6])
def test_skipping_blocks_keeps_the_error_within_the_tolerance(tolerance):
    cells = np.random.default_rng(0).choice(list(".#GXM"), (40, 70), p=[0.78, 0.2, 0.005, 0.005, 0.01])
    text = "slip: 0.3\nstep: -1\nM: 2\nG: 50 end\n" + "\n".join(map("".join, cells))
    transitions = open_world(text, Settings()).transitions
    values = planning.solve(transitions, 0.95, tolerance, 70).values
    assert np.abs(values - naive_values(transitions, 0.95)).max() <= tolerance


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
def test_ties_without_a_discount_lead_to_the_goal(method):
    returns = agents.train("S..\n.#.\n..G", method, gamma=1).returns
    assert (returns.table.mean, returns.table.moves, returns.tree.moves) == (1, 4, 4)


def test_a_goal_too_far_for_the_discount_is_still_reached():
    agent = agents.train("step: -1\n" + "S" + "." * 300 + "G", "value-iteration", gamma=0.5)
    assert agent.returns.table.moves == agent.returns.tree.moves == 301


@pytest.mark.parametrize(
    ("world", "words"), [("crawler", "No episode can terminate"), ("step: 1\nS.G", "a loop pays")]
)
def test_endless_sums_are_refused(world, words):
    with pytest.raises(OptionError, match=words):
        agents.train(world, "value-iteration", gamma=1)
