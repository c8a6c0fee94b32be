"""Learning from reward. docs/agents.md describes the environments, the methods and their options.

An environment is a grid file or its text, a log of transitions (a path or a table), "crawler", "multiplexer",
or a Gymnasium environment or its name.

>>> agent = train("G: 100 end\\n..G\\nS..", "value-iteration", gamma=0.9)
>>> agent.utilities.round().tolist(), agent.returns.tree.moves
([90.0, 100.0, 0.0, 81.0, 90.0, 100.0], 3.0)
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glasswood.errors import OptionError
from glasswood.learn.agents import evaluation
from glasswood.learn.agents.comparison import DEFAULT_METHODS, compare_methods
from glasswood.learn.agents.settings import Settings
from glasswood.learn.agents.training import gamma_for, train_agent
from glasswood.learn.agents.worlds.opening import gym_module, open_world
from glasswood.learn.options import Watcher
from glasswood.models.agents.agent import Agent
from glasswood.models.agents.comparison import Comparison
from glasswood.models.agents.records import Measures

__all__ = ["Agent", "compare", "evaluate", "make", "td_utilities", "train"]


def train(environment: Any, model: str | None = None, **options: Any) -> Agent:
    """Learn a policy, derive a small tree from it, and measure both on new episodes.

    `model` is q-learning (the default), sarsa, td, adp (the default for a log), value-iteration,
    policy-iteration or classifier-system. The options are episodes or moves, gamma, alpha, epsilon,
    final_epsilon, max_leaves, seed, steps, episode_limit, bins, features, actions and env_options.
    """
    settings = Settings.of(options)
    return train_agent(open_world(environment, settings), model, settings, Watcher())


def evaluate(
    agent: Agent,
    environment: Any = None,
    *,
    episodes: int = 100,
    seed: int = 0,
    episode_limit: int | None = None,
    env_options: Mapping[str, Any] | None = None,
) -> Measures:
    """The returns of the agent's `table` and of its `tree`, by default in its own environment."""
    settings = Settings(episodes=episodes, seed=seed, episode_limit=episode_limit, env_options=env_options)
    world = evaluation.world_for(evaluation.checked_agent(agent), environment, settings)
    return evaluation.evaluate_agent(agent, world, settings)


def compare(
    environment: Any,
    models: Sequence[str] = DEFAULT_METHODS,
    *,
    seeds: int = 5,
    n_jobs: int | None = None,
    **options: Any,
) -> Comparison:
    """Learn by each method on equal experience, once for each seed. The result prints as a table."""
    settings = Settings.of(options)
    models = [models] if isinstance(models, str) else models
    return compare_methods(open_world(environment, settings), models, seeds, settings, n_jobs, Watcher())


def td_utilities(environment: Any, policy: Agent | Sequence[int], **options: Any) -> np.ndarray:
    """Each state's utility under a fixed policy, by TD(0); NaN where the policy never goes.

    The policy is an agent, or the position of an action for each state.
    """
    settings = Settings.of(options)
    if not isinstance(policy, Agent):
        world = open_world(environment, settings)
        return evaluation.td_utilities(world, np.asarray(policy), settings, gamma_for(world, "td", settings))
    world = open_world(environment, settings, policy.space)
    actions = evaluation.policy_in(world, policy, "table")(np.arange(world.n_states))
    gamma = policy.learning.gamma if settings.gamma is None else float(settings.gamma)
    return evaluation.td_utilities(world, actions, settings, gamma)


def make(environment: Any, *, episode_limit: int | None = None) -> Any:
    """A grid, a log, the crawler or the multiplexer as a Gymnasium environment."""
    offer = gym_module("Making a Gymnasium environment", "gym_offer")
    world = open_world(environment, Settings(episode_limit=episode_limit))
    if world.env is not None:
        raise OptionError(f"{world.record.name} is already Gymnasium's. Call gymnasium.make for it.")
    return offer.offered(world)
