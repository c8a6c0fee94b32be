"""Model-based against model-free learning, on equal experience and over several seeds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from glasswood.errors import OptionError
from glasswood.learn.agents.chance import MEASURING, stream
from glasswood.learn.agents.episodes import play
from glasswood.learn.agents.practice import Practice, default_moves
from glasswood.learn.agents.settings import PLANNERS, Settings
from glasswood.learn.agents.solution import Solution
from glasswood.learn.agents.training import episodes_to_measure, gamma_for, learn
from glasswood.learn.agents.worlds.world import World
from glasswood.learn.options import Watcher
from glasswood.models.agents.comparison import Comparison, Run
from glasswood.threads import map_in_threads, thread_count

DEFAULT_METHODS = ("adp", "q-learning", "sarsa")
_MOST_SEEDS = 1000
_MOVES_WHEN_STEPPED = 100_000


def compare_methods(
    world: World,
    methods: Sequence[str],
    n_seeds: int,
    settings: Settings,
    n_jobs: int | None,
    watcher: Watcher,
) -> Comparison:
    if not (isinstance(n_seeds, int) and 1 <= n_seeds <= _MOST_SEEDS):
        raise OptionError(f"seeds must be a whole number from 1 to {_MOST_SEEDS:,}, not {n_seeds!r}.")
    if not methods or set(methods) & set(PLANNERS):
        raise OptionError(
            "Give methods that learn from experience, such as adp and q-learning. "
            "Value iteration is shown beside them wherever the transitions are known."
        )
    for method in methods:
        replace(settings, alpha=None).check_for(method, is_planned=False)
    if not (settings.episodes or settings.moves):
        is_stepped = world.transitions is None
        settings = replace(settings, moves=_MOVES_WHEN_STEPPED if is_stepped else default_moves(world, "adp"))
    random, episodes = stream(settings.seed, MEASURING), episodes_to_measure(world)

    def final_return(solution: Solution) -> float:
        return play(world, solution.policy, solution.learning.gamma, episodes, random).returns.mean

    jobs = [
        (method, settings.seed + offset) for method in dict.fromkeys(methods) for offset in range(n_seeds)
    ]
    done = np.zeros(len(jobs))

    def report(job: int, share: float) -> None:
        done[job] = share
        watcher.progress(float(done.mean()))

    def run(job: int) -> Run:
        method, seed = jobs[job]
        practice = Practice(world, method, replace(settings, seed=seed), gamma_for(world, method, settings))
        solution = practice.run(partial(report, job))
        return Run(method, seed, final_return(solution), solution.learning.curve)

    planned = None
    if world.transitions is not None:
        planned = final_return(learn(world, PLANNERS[0], Settings(gamma=settings.gamma), lambda share: None))
    # One Gymnasium environment cannot be stepped by two threads.
    threads = 1 if world.transitions is None else thread_count(n_jobs, 2**40)
    return Comparison(
        world.record.name, tuple(map_in_threads(run, range(len(jobs)), threads)), planned, episodes
    )
