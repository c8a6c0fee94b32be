"""The textbook figures: Mitchell (1997, chapter 13), and the grids of Perotto and Álvares (2008)."""

import numpy as np
import pytest

from glasswood import agents
from glasswood.learn.agents.classifiers import APPRENTICESHIP, STAKE, empty_population
from glasswood.learn.agents.episodes import _respond
from glasswood.learn.agents.practice import Practice
from glasswood.learn.agents.settings import Settings
from glasswood.learn.agents.worlds.opening import open_world

MITCHELL = "gamma: 0.9\nG: 100 end\n..G\n..."
UP, RIGHT, DOWN, LEFT = range(4)
PLANNERS = ["value-iteration", "policy-iteration"]


def stochastic_grid(step):
    return f"slip: 0.1\nstep: {step}\npaid: leaving\n. . . . +100\n. . . . -100\n. . . . .\nS . . . ."


def learner_for(method, alpha):
    return Practice(open_world(MITCHELL, Settings()), method, Settings(alpha=alpha), 0.9).learner


@pytest.mark.parametrize(("alpha", "expected"), [(1, 90), (0.5, 81)])
def test_one_q_learning_update(alpha, expected):
    learner = learner_for("q-learning", alpha)
    learner.q[0, RIGHT], learner.q[1] = 72, (0, 100, 81, 63)
    _respond(learner, None, (0, RIGHT, 0.0, 1, False))
    assert learner.q[0, RIGHT] == pytest.approx(expected)


def test_sarsa_backs_up_the_action_that_it_takes_next():
    learner = learner_for("sarsa", 1)._replace(epsilon=1.0)
    learner.q[1] = (0, 100, 81, 63)
    taken = set()
    for _ in range(40):
        taken.add(action := _respond(learner, None, (0, RIGHT, 0.0, 1, False)))
        assert learner.q[0, RIGHT] == pytest.approx(0.9 * learner.q[1, action])
    assert len(taken) == 4


def test_one_td_update():
    learner = learner_for("td", 0.5)
    learner.utilities[:2] = 72, 100
    _respond(learner, None, (0, RIGHT, 2.0, 1, False))
    assert learner.utilities[0] == pytest.approx(72 + 0.5 * (2 + 90 - 72))


@pytest.mark.parametrize("method", [*PLANNERS, "q-learning", "adp"])
def test_mitchells_grid(method):
    agent = agents.train(MITCHELL, method, **({} if method in PLANNERS else {"moves": 50_000}))
    assert np.nan_to_num(agent.utilities) == pytest.approx([90, 100, 0, 81, 90, 100])
    published = {
        0: {RIGHT: 90, DOWN: 72.9},
        1: {RIGHT: 100, LEFT: 81, DOWN: 81},
        3: {UP: 81, RIGHT: 81},
        4: {UP: 90, RIGHT: 90, LEFT: 72.9},
        5: {UP: 100, LEFT: 81},
    }
    for state, values in published.items():
        assert agent.q[state, list(values)] == pytest.approx(list(values.values()))
        for by in ("table", "tree"):
            assert values[agent.act(state, by)] == max(values.values())


def test_td_finds_the_utilities_of_a_fixed_policy():
    utilities = agents.td_utilities(MITCHELL, [DOWN, RIGHT, UP, RIGHT, RIGHT, UP], moves=20_000)
    assert utilities == pytest.approx([72.9, 100, np.nan, 81, 90, 100], nan_ok=True)


def test_utilities_fall_by_gamma_with_distance():
    text = "paid: leaving\nG: 10 end\n....G\n.....\n.....\n....."
    utilities = agents.train(text, "value-iteration", gamma=0.8).utilities.reshape(4, 5)
    by_distance = np.array([10, 8, 6.4, 5.12, 4.096, 3.2768, 2.6214, 2.0972])
    assert utilities == pytest.approx(by_distance[np.add.outer(range(4), range(4, -1, -1))], abs=5e-5)


CHEAP = """
95.1787 >  96.3481 >  97.5211 >  98.7003 >  100 *
94.1290 ^  95.2345 ^  96.2959 ^  95.3049 <  -100 *
93.0758 ^  94.1187 ^  95.0758 ^  94.0708 ^  90.8510 v
92.0192 ^  93.0010 ^  93.8656 ^  92.9461 ^  91.7832 <"""
DEAR = """
-134.5460 >   -76.1957 >   -17.6972 >    40.9572 >  100 *
-184.8527 >  -129.1687 >   -73.4765 ^   -21.8123 ^  -100 *
-237.4710 ^  -184.6010 ^  -129.5127 ^   -83.0757 ^  -139.3800 <
-290.1426 ^  -238.2322 >  -185.6562 ^  -143.6628 ^  -192.2370 ^"""


@pytest.mark.parametrize("method", PLANNERS)
@pytest.mark.parametrize(("step", "solution", "start"), [(-1, CHEAP, 38.3561), (-50, DEAR, -234.0625)])
def test_the_stochastic_grid(method, step, solution, start):
    agent, words = agents.train(stochastic_grid(step), method, gamma=1), solution.split()
    assert agent.utilities == pytest.approx(list(map(float, words[::2])), abs=6e-5)
    assert all(
        arrow in ("*", "^>v<"[action]) for arrow, action in zip(words[1::2], agent.policy, strict=True)
    )
    assert agents.train(stochastic_grid(step), method, gamma=0.9).utilities[15] == pytest.approx(
        start, abs=6e-5
    )


def test_the_bucket_brigade_passes_a_reward_back_along_a_chain():
    learner = learner_for("q-learning", None)._replace(gamma=1.0, q=np.zeros((3, 1)))
    population = empty_population(np.arange(3), 2, 1, 20)
    population.mask[0, :3], population.bits[0, :3] = 0b11, range(3)
    population.stake[0, :3], population.strength[0, :3], population.uses[0, :3] = STAKE, 100, APPRENTICESHIP
    population.last_led[0, :3] = 1
    history = []
    for _ in range(500):
        for move in ((0, 0, 0.0, 1, False), (1, 0, 0.0, 2, False), (2, 0, 50.0, 2, True)):
            _respond(learner, population, move)
            # The example has no genetic algorithm, so no offspring may bid.
            population.uses[0, 3:] = 0
        history.append(population.strength[0, :3].copy())
    assert np.array(history[:3]) == pytest.approx(
        np.array([(100, 100, 140), (100, 104, 176), (100.4, 111.2, 208.4)])
    )
    assert history[-1] == pytest.approx([500] * 3)
