"""The learners in Glasswood's own environments, which need no Gymnasium."""

import numpy as np
import pytest
from support import ROOT

from glasswood import agents
from glasswood.errors import OptionError

GRID, MAZE = ROOT / "examples/grid.txt", ROOT / "examples/maze.txt"
CLIFF = "step: -1\nX: -100 end\nG: -1 end\n......\n......\n......\nSXXXXG"


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "td", "adp"])
@pytest.mark.parametrize("world", [GRID, "crawler"])
def test_each_learner_comes_near_value_iteration(world, method):
    best = agents.train(world, "value-iteration").returns.table.mean
    returns = agents.train(world, method, moves=500_000).returns
    assert min(returns.table.mean, returns.tree.mean) >= (0.85 if method == "sarsa" else 0.97) * best


def test_sarsa_keeps_away_from_a_cliff_and_q_learning_does_not():
    options = {"epsilon": 0.2, "final_epsilon": 0.2, "moves": 300_000}
    assert agents.train(CLIFF, "q-learning", **options).returns.table.moves == 7
    assert 7 < agents.train(CLIFF, "sarsa", **options).returns.table.moves <= 11


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "td", "adp"])
def test_truncation_does_not_cut_off_the_future(method):
    agent = agents.train("step: 1\nlimit: 3\nS", method, gamma=0.9, moves=30_000)
    assert agent.utilities[0] == pytest.approx(10, abs=1e-3)
    assert (agent.returns.table.mean, agent.returns.table.terminated) == (3, 0)


def test_exploration_decays_and_the_budget_is_kept():
    curve = agents.train(GRID, episodes=500, epsilon=0.8, final_epsilon=0).learning.curve
    epsilons = [point.epsilon for point in curve]
    assert (epsilons[0], epsilons[-1], curve[-1].episodes) == (0.8, 0, 500)
    assert epsilons == sorted(epsilons, reverse=True)


def test_a_seed_fixes_the_result():
    one, same, other = (agents.train(GRID, moves=5000, seed=seed).q for seed in (1, 1, 2))
    assert np.array_equal(one, same, equal_nan=True) and not np.array_equal(one, other, equal_nan=True)


def test_the_classifier_system_learns_the_multiplexer_with_general_rules():
    agent = agents.train("multiplexer", "classifier-system")
    bits = np.array([[state >> at & 1 for at in range(5, -1, -1)] for state in range(64)])
    answers = bits[np.arange(64), 2 + 2 * bits[:, 0] + bits[:, 1]]
    assert np.mean(agent.policy == answers) >= 0.95 and np.mean(agent.predict(bits) == answers) >= 0.95
    assert len(agent.classifiers) <= 24 and all("#" in rule.condition for rule in agent.classifiers)
    assert "strength" in str(agent)


def test_the_classifier_system_crosses_the_maze():
    assert agents.train(MAZE, "value-iteration").returns.table.moves == 14
    assert agents.train(MAZE, "classifier-system").returns.table.moves <= 21


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "td", "classifier-system"])
def test_steps_hold_the_arithmetic_that_was_done(method):
    steps = agents.train(GRID, method, moves=3000, steps=15).steps
    assert len(steps) == 15
    for step in steps:
        at = step.figures
        if method == "classifier-system":
            assert at["new"] == pytest.approx(at["old"] - at["bid"] + at["received"] + at["reward"])
        else:
            target = at["reward"] + at["gamma"] * at["ahead"]
            assert at["new"] == pytest.approx(at["old"] + at["alpha"] * (target - at["old"]))
        assert step.text.endswith(f"{at['new']:.6g}")


def test_a_tree_that_is_too_small_says_so():
    agent = agents.train(MAZE, "value-iteration", max_leaves=2)
    assert agent.n_leaves <= 2 and (agent.returns.table.mean, agent.returns.tree.mean) == (1, 0)
    assert "earns less than the table" in str(agent)


def test_a_reward_that_was_never_found_is_reported():
    assert "nothing was learned" in str(agents.train(MAZE, episode_limit=5, moves=1000))


def test_a_model_needs_less_experience_and_threads_change_nothing():
    one, two = (agents.compare(GRID, ["adp", "q-learning"], seeds=3, moves=200_000, n_jobs=n) for n in (1, 2))
    based, free = one.summaries()
    assert based["moves_to_goal"] < free["moves_to_goal"] and one == two


@pytest.mark.parametrize(
    ("method", "options", "words"),
    [
        ("dqn", {}, "no method 'dqn'"),
        (None, {"discount": 0.9}, "no option 'discount'"),
        (None, {"gamma": 1.5}, "gamma must be"),
        (None, {"gamma": float("nan")}, "gamma must be"),
        (None, {"episodes": 0}, "episodes must be"),
        (None, {"episodes": 5, "moves": 5}, "Give one of them"),
        (None, {"features": ["a"]}, "2 features"),
        (None, {"actions": ["a", "a", "b", "c"]}, "4 actions"),
        (None, {"env_options": {"a": 1}}, "Only a Gymnasium"),
        ("value-iteration", {"episodes": 5}, "no use for episodes"),
    ],
)
def test_bad_options(method, options, words):
    with pytest.raises(OptionError, match=words):
        agents.train(GRID, method, **options)
