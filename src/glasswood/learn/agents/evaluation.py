"""A trained agent in an environment, which need not be the one that it learned in."""

from dataclasses import replace
from typing import Any

import numpy as np

from glasswood.data.encode import encode
from glasswood.data.options import ReadOptions
from glasswood.data.origin import match_name, quoted_list
from glasswood.data.table import Table
from glasswood.errors import DataError, OptionError
from glasswood.learn.agents.chance import EVALUATING, stream
from glasswood.learn.agents.episodes import Policy, play
from glasswood.learn.agents.practice import Practice
from glasswood.learn.agents.settings import Settings
from glasswood.learn.agents.worlds.opening import open_world, reopen_world
from glasswood.learn.agents.worlds.world import World
from glasswood.models.agents.agent import Agent
from glasswood.models.agents.records import Measures

_EPISODES = 100
_MOST_EPISODES = 10_000_000


def checked_agent(model: Any) -> Agent:
    if not isinstance(model, Agent):
        raise OptionError("This model is not an agent. Give one that `glasswood agent train` made.")
    return model


def world_for(agent: Agent, source: Any, settings: Settings, reading: ReadOptions | None = None) -> World:
    """With no `source`, the environment that the agent records."""
    if source is None:
        return reopen_world(agent.environment, settings, agent.space)
    return open_world(source, settings, agent.space, reading)


def evaluate_agent(agent: Agent, world: World, settings: Settings) -> Measures:
    episodes = settings.episodes or _EPISODES
    if episodes > _MOST_EPISODES:
        raise OptionError(f"An evaluation takes at most {_MOST_EPISODES:,} episodes. Give fewer.")
    # An environment of Gymnasium's is itself played, and not the transitions that it lists.
    world = world if world.env is None else replace(world, transitions=None)
    policies = (policy_in(world, agent, by) for by in ("table", "tree"))
    gamma, random = agent.learning.gamma, stream(settings.seed, EVALUATING)
    return Measures(
        *(play(world, policy, gamma, episodes, random, exactly=True).returns for policy in policies)
    )


def td_utilities(world: World, actions: np.ndarray, settings: Settings, gamma: float) -> np.ndarray:
    """Passive TD(0): the utility of each state under a fixed policy; NaN where the policy never goes."""
    if actions.shape != (world.n_states,) or not np.isin(actions, range(len(world.actions))).all():
        raise OptionError(
            f"The policy needs an action from 0 to {len(world.actions) - 1} "
            f"for each of {world.n_states:,} states."
        )
    return Practice(world, "td", settings, gamma).follow(actions.astype(np.int64))


def policy_in(world: World, agent: Agent, by: str) -> Policy:
    actions, names = _actions_in(world, agent), [column.name for column in agent.schema.columns]
    offered = [column.name for column in world.space.columns]
    places: Any = [match_name(name, offered) for name in names]
    is_numbered = len(names) == 1 and len(offered) > 1 and None in places and not world.space.is_binned
    if len(names) == len(offered) and ("features" in agent.training.options or set(places) == {None}):
        places = places if None not in places else range(len(names))
    elif None in places and not is_numbered:
        raise DataError(
            f"The agent observes {quoted_list(names)}, and {world.record.name} shows {quoted_list(offered)}. "
            "Give an environment with the agent's features."
        )

    def rows(states: np.ndarray) -> Table:
        if world.space.columns == agent.schema.columns:
            return Table(agent.schema, world.space.keys(states), len(states))
        values = [states.tolist()] if is_numbered else list(world.space.values(states).values())
        return encode({name: values[at or 0] for name, at in zip(names, places, strict=True)}, agent.schema)

    return lambda states: actions[agent.choices(rows(world.numbers(states)), by)]


def _actions_in(world: World, agent: Agent) -> np.ndarray:
    """The world's position for each of the agent's actions: by name, or else by what `step` takes."""
    own = agent.schema.target.classes
    numbers = world.record.moves or tuple(range(len(world.actions)))
    for labels in (world.actions, numbers):
        if set(own) <= set(labels):
            return np.array([labels.index(label) for label in own])
    if "actions" in agent.training.options and len(own) == len(numbers):
        return np.arange(len(own))
    raise DataError(
        f"The agent's actions are {quoted_list(own)}, and those of {world.record.name} are "
        f"{quoted_list(world.actions)}. Give an environment with the agent's actions."
    )
