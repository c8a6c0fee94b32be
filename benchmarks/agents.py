"""Learning from reward: returns, the compiled loop, value iteration, the classifier system and CartPole.

python benchmarks/agents.py [returns] [loop] [planning] [classifiers] [cartpole] [million]

All but `million` run by default. That is `planning` on 1,000,000 states, where mdpsolver takes minutes.
"""

import random
import sys
import time
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
from harness import heading, print_setting, row

from glasswood import agents
from glasswood.learn.agents import planning
from glasswood.learn.agents.practice import Practice
from glasswood.learn.agents.settings import Settings
from glasswood.learn.agents.worlds.opening import open_world

SEEDS = range(5)
TEXT_WORLDS = ("Taxi", "CliffWalking", "FrozenLake")
MAZE = Path(__file__).parents[1] / "examples/maze.txt"
GRIDS = (("one goal", 0, 0), ("20% walls, scattered ends", 0.2, 0.0002))
GAMMA = 0.99


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def expected_return(name, policy):
    """Exactly, from Gymnasium's own table, over its time limit."""
    env = gymnasium.make(name)
    core, n_states = env.unwrapped, env.observation_space.n
    rewards, onward = np.zeros(n_states), np.zeros((n_states, n_states))
    for state in range(n_states):
        for chance, arrival, reward, terminated in core.P[state][max(0, policy[state])]:
            rewards[state] += chance * reward
            onward[state, arrival] += chance * (not terminated)
    values = np.zeros(n_states)
    for _ in range(env.spec.max_episode_steps or 1000):
        values = rewards + onward @ values
    return core.initial_state_distrib @ values


def returns():
    heading(
        "Q-learning's exact expected return",
        "Environment",
        "Value iteration",
        "Seeds 0 to 4",
        "Within 2%",
        "Leaves",
    )
    for name in (*TEXT_WORLDS, "FrozenLake8x8"):
        planned = agents.train(name, "value-iteration")
        name = planned.environment.name
        best = expected_return(name, planned.policy)
        learned = [agents.train(name, seed=seed) for seed in SEEDS]
        found = [expected_return(name, agent.policy) for agent in learned]
        near = sum(value >= best - 0.02 * abs(best) for value in found)
        leaves = ", ".join(str(agent.n_leaves) for agent in learned)
        row(name, f"{best:.4g}", ", ".join(f"{value:.4g}" for value in found), f"{near} of 5", leaves)


def python_q_learning(env, n_moves, epsilon):
    """The same update and rate on plain lists, which is quicker than NumPy for single numbers."""
    n_states, n_actions = env.observation_space.n, int(env.action_space.n)
    q, tries = ([[0.0] * n_actions for _ in range(n_states)] for _ in range(2))
    state, _ = env.reset(seed=0)
    for _ in range(n_moves):
        values = q[state]
        action = random.randrange(n_actions) if random.random() < epsilon else values.index(max(values))
        arrival, reward, terminated, truncated, _ = env.step(action)
        ahead = 0.0 if terminated else max(q[arrival])
        values[action] += 100 / (100 + tries[state][action]) * (reward + GAMMA * ahead - values[action])
        tries[state][action] += 1
        state = env.reset()[0] if terminated or truncated else arrival


def loop():
    heading("Moves a second, at epsilon 0.1", "Environment", "Python over Gymnasium", "Compiled", "Ratio")
    for name in TEXT_WORLDS:
        settings = Settings(moves=30_000_000, epsilon=0.1, final_epsilon=0.1)
        world = open_world(name, settings)
        Practice(world, "q-learning", Settings(moves=10), GAMMA).run(lambda share: None)
        ours, _ = timed(lambda: Practice(world, "q-learning", settings, GAMMA).run(lambda share: None))  # noqa: B023
        theirs, _ = timed(lambda: python_q_learning(world.env, 100_000, 0.1))  # noqa: B023
        rates = 100_000 / theirs, settings.moves / ours
        row(world.record.name, *(f"{rate:,.0f}" for rate in rates), f"{rates[1] / rates[0]:.0f}×")


def grid_text(side, walls, goals):
    random = np.random.default_rng(0)
    cells = random.choice(list(".#GX"), (side, side), p=[1 - walls - 2 * goals, walls, goals, goals])
    cells[0, -1], cells[-1, 0] = "G", "S"
    return "slip: 0.2\nstep: -1\nG: 100 end\nX: -100 end\n" + "\n".join(map("".join, cells))


def mdpsolver_lists(transitions):
    """It has no termination, so the extra state loops for nothing."""
    matrix, n_actions = transitions.matrix().copy(), transitions.n_actions
    matrix.sum_duplicates()
    bounds = matrix.indptr.tolist()

    def nested(flat, last):
        pairs = [flat[start:stop] for start, stop in zip(bounds, bounds[1:], strict=False)]  # noqa: RUF007
        return [pairs[at : at + n_actions] for at in range(0, len(pairs), n_actions)] + [[[last]] * n_actions]

    return {
        "rewards": [*transitions.mean_reward.reshape(-1, n_actions).tolist(), [0.0] * n_actions],
        "tranMatProbs": nested(matrix.data.tolist(), 1.0),
        "tranMatColumns": nested(matrix.indices.tolist(), transitions.n_states),
    }


def planning_speed(side=250, methods=(("mpi", "standard"), ("mpi", "gs"), ("vi", "gs")), grids=GRIDS):
    import mdpsolver

    title = f"Solving a {side} × {side} grid with slip, γ = {GAMMA}, on one thread"
    heading(title, "Grid", "mdpsolver's method", "Its time", "Its error", "Our time", "Our error", "Ratio")
    for name, walls, goals in grids:
        transitions = open_world(grid_text(side, walls, goals), Settings()).transitions
        exact = planning.solve(transitions, GAMMA, 1e-9, side).values
        lists = mdpsolver_lists(transitions)
        for algorithm, update in methods:
            peer = mdpsolver.model()
            peer.mdp(discount=GAMMA, **lists)
            # Its own final check prints false alarms for walled-in cells. The error is measured below.
            theirs, _ = timed(
                partial(peer.solve, algorithm, 1e-3, update, makeFinalCheck=False, parallel=False)
            )
            error = np.abs(peer.getValueVector() - exact).max()
            # Our tolerance bounds the error, so ours is never the larger.
            ours, plan = timed(lambda: planning.solve(transitions, GAMMA, min(error, 1e-3), side))  # noqa: B023
            figures = (
                f"{theirs:.2f} s",
                f"{error:.1e}",
                f"{ours:.3f} s",
                f"{np.abs(plan.values - exact).max():.1e}",
            )
            row(name, f"{algorithm}, {update}", *figures, f"{theirs / ours:.1f}×")


def classifiers():
    heading("The classifier system", "Problem", "Best possible", "Seeds 0 to 4", "Rules")
    for name, source, measure in (
        ("6-multiplexer, accuracy", "multiplexer", "mean"),
        ("maze, moves", MAZE, "moves"),
    ):
        best = getattr(agents.train(source, "value-iteration").returns.table, measure)
        learned = [agents.train(source, "classifier-system", seed=seed) for seed in SEEDS]
        found = ", ".join(f"{getattr(agent.returns.table, measure):g}" for agent in learned)
        row(name, f"{best:g}", found, ", ".join(str(len(agent.classifiers)) for agent in learned))


def cartpole():
    heading("CartPole-v1, over 100 new episodes", "Seed", "Table", "Tree", "Leaves", "Training")
    for seed in SEEDS:
        seconds, agent = timed(lambda: agents.train("CartPole-v1", seed=seed))  # noqa: B023
        row(seed, agent.returns.table.mean, agent.returns.tree.mean, agent.n_leaves, f"{seconds:.1f} s")


PARTS = {
    "returns": returns,
    "loop": loop,
    "planning": planning_speed,
    "classifiers": classifiers,
    "cartpole": cartpole,
}

if __name__ == "__main__":
    print_setting("gymnasium")
    for part in sys.argv[1:] or PARTS:
        planning_speed(1000, [("mpi", "gs")], GRIDS[:1]) if part == "million" else PARTS[part]()
