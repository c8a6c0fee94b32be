"""The whole procedure: learn a table, find its tree, and measure both on new episodes."""

from collections.abc import Callable

import msgspec
import numpy as np

from glasswood.errors import OptionError
from glasswood.learn.agents import planning
from glasswood.learn.agents.chance import MEASURING, stream
from glasswood.learn.agents.episodes import play
from glasswood.learn.agents.policy_tree import TreeSearch, tree_policy
from glasswood.learn.agents.practice import Practice
from glasswood.learn.agents.settings import PLANNERS, Settings
from glasswood.learn.agents.solution import Solution, episodes_to_judge, solution_of
from glasswood.learn.agents.steps import backup_steps
from glasswood.learn.agents.worlds.world import World
from glasswood.learn.options import Watcher
from glasswood.models.agents.agent import Agent
from glasswood.models.agents.records import Learning, Measures

_FEWEST_MEASURED = 100
_MOST_CHANGES_KEPT = 60


def default_method(world: World) -> str:
    """A log is all the experience that there will be, and ADP makes the most of it."""
    return "adp" if world.record.source == "log" else "q-learning"


def gamma_for(world: World, method: str, settings: Settings) -> float:
    """A classifier system's bids are rough, so it needs a clearer gap between one step and the next."""
    usual = 0.9 if method == "classifier-system" else 0.99
    return float(next(gamma for gamma in (settings.gamma, world.gamma, usual) if gamma is not None))


def episodes_to_measure(world: World) -> int:
    return max(_FEWEST_MEASURED, episodes_to_judge(world))


def learn(world: World, method: str, settings: Settings, progress: Callable[[float], None]) -> Solution:
    # ADP on a log is planning in the process that the log's counts describe.
    is_planned = method in PLANNERS or (method == "adp" and world.record.source == "log")
    settings.check_for(method, is_planned)
    gamma = gamma_for(world, method, settings)
    if not is_planned:
        return Practice(world, method, settings, gamma).run(progress)
    model = world.transitions
    if model is None:
        raise OptionError(
            f"{method} needs the environment's transitions, and {world.record.name} does not expose them. "
            "Choose adp, which learns them, or q-learning."
        )
    solver = planning.policy_iteration if method == "policy-iteration" else planning.value_iteration
    values, changes = solver(model, gamma, world.space.shape[-1])
    kept = np.unique(np.linspace(1, len(changes), _MOST_CHANGES_KEPT).astype(int)).tolist()
    return solution_of(world, planning.action_values(model, values, gamma), model)._replace(
        learning=Learning(gamma, changes=tuple((count, changes[count - 1]) for count in kept)),
        steps=backup_steps(world, model, values, gamma, settings.steps),
    )


def train_agent(world: World, method: str | None, settings: Settings, watcher: Watcher) -> Agent:
    method = method or default_method(world)
    solution = learn(world, method, settings, watcher.part(0, 0.7).progress)
    search = TreeSearch(world, solution, settings.seed)
    model = search.best(settings.max_leaves, watcher.part(0.7, 1).progress)
    episodes, random = episodes_to_measure(world), stream(settings.seed, MEASURING)
    by_tree = tree_policy(world, model)

    def by_table(states: np.ndarray) -> np.ndarray:
        return np.where(solution.table.rows(states) < 0, by_tree(states), solution.policy(states))

    gamma = solution.learning.gamma
    of_table = play(world, by_table, gamma, episodes, random).returns
    of_tree = play(world, by_tree, gamma, of_table.episodes, random, exactly=True).returns
    record = {"learner": method, "options": settings.given, "notes": world.notes}
    return Agent(
        schema=world.schema,
        training=msgspec.structs.replace(model.training, **record),
        tree=model.tree,
        axes=world.space.axes,
        table=solution.table._replace(states=world.numbers(solution.table.states)),
        environment=world.record,
        learning=solution.learning,
        returns=Measures(of_table, of_tree),
        agreement=search.agreement(model),
        classifiers=solution.classifiers,
        steps=solution.steps,
    )
