"""Learning by trial, in stages: exploration decays between them, and a model-based learner plans again."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from glasswood.learn.agents import planning, updates
from glasswood.learn.agents.chance import CHECKING, LEARNING, stream
from glasswood.learn.agents.episodes import play, practise
from glasswood.learn.agents.rulebook import population_for, rulebook
from glasswood.learn.agents.settings import Settings
from glasswood.learn.agents.solution import Solution, episodes_to_judge, solution_of
from glasswood.learn.agents.steps import backup_steps, traced_steps
from glasswood.learn.agents.sweeps import sweeps
from glasswood.learn.agents.transitions import NO_TRANSITIONS, Counts, Transitions
from glasswood.learn.agents.worlds.world import World
from glasswood.models.agents.records import Checkpoint, Learning

_RULES = {"q-learning": updates.Q_LEARNING, "sarsa": updates.SARSA, "td": updates.TD}
_STAGES, _CHECKPOINTS = 100, 25
_LONGEST_STAGE = 2_000_000
_ENDLESS = 2**62
_GROWTH = 0.15
"""Early stages add this share to the experience so far, since a learner changes most at first."""
_DECAYING_SHARE = 0.8
_FINAL_EPSILON = {"td": 0.3, "classifier-system": 0.3}
"""These two lose the worth of the states that they stop visiting."""
_MOST_SWEEPS_A_STAGE = 500


def default_moves(world: World, method: str) -> int:
    n_pairs = world.n_states * len(world.actions)
    if world.transitions is None:
        return 400_000
    if method in ("q-learning", "sarsa"):
        return min(200_000_000, max(5_000_000, 5000 * n_pairs))
    return min(1_000_000 if method == "classifier-system" else 20_000_000, max(500_000, 1000 * n_pairs))


class Practice:
    """One learner in one world."""

    def __init__(self, world: World, method: str, settings: Settings, gamma: float) -> None:
        self.world, self.method, self.settings, self.gamma = world, method, settings, gamma
        shape = (world.n_states, len(world.actions))
        self.population = population_for(world) if method == "classifier-system" else None
        self.counts = Counts(*shape) if method in ("td", "adp") else None
        self.model: Transitions | None = None
        n_utilities = world.n_states + 1 if self.counts else 0
        self.learner = updates.Learner(
            rule=_RULES.get(method, updates.COUNTING),
            gamma=gamma,
            alpha=float(settings.alpha or 0),
            epsilon=0.0,
            q=np.zeros(shape),
            tries=np.zeros(shape, np.int64),
            utilities=np.zeros(n_utilities),
            visits=np.zeros(n_utilities, np.int64),
            model=NO_TRANSITIONS,
            random=stream(settings.seed, LEARNING),
            memory=np.empty((_LONGEST_STAGE + world.limit if self.counts else 0, 5)),
            trace=np.empty((settings.steps, updates.TRACE_WIDTH)),
            filled=np.zeros(2, np.int64),
        )

    def run(self, progress: Callable[[float], None]) -> Solution:
        world, settings = self.world, self.settings
        amount = settings.episodes or settings.moves or default_moves(world, self.method)
        # Bins and rules blur states, so that more practice can undo a good policy.
        keeps_best = world.space.is_binned or self.population is not None
        curve: list[Checkpoint] = []
        moves = episodes = spent = checked = kept = 0
        earned, merit = 0.0, (-np.inf, -np.inf)
        while spent < amount:
            epsilon = self._epsilon(spent / amount)
            quota = max(1, int(min(amount / _STAGES, _GROWTH * spent, amount - spent)))
            quotas = (_LONGEST_STAGE, quota) if settings.episodes else (min(quota, _LONGEST_STAGE),) * 2
            made, played, paid = self._stage(epsilon, *quotas)
            moves, episodes, earned = moves + made, episodes + played, earned + paid
            spent = episodes if settings.episodes else moves
            progress(min(1.0, spent / amount))
            if spent < min(amount, checked + amount / _CHECKPOINTS, 1.5 * checked):
                continue
            latest = self._solution()
            judged = episodes_to_judge(world) // 2
            returns = play(world, latest.policy, self.gamma, judged, stream(settings.seed, CHECKING)).returns
            exploring = earned / (episodes - (curve[-1].episodes if curve else 0))
            if not keeps_best or (returns.mean, returns.discounted) >= merit:
                best, kept, merit = latest, len(curve), (returns.mean, returns.discounted)
            curve.append(
                Checkpoint(moves, episodes, *(_short(x) for x in (epsilon, exploring, returns.mean)))
            )
            checked, earned = spent, 0.0
        learning = Learning(self.gamma, tuple(curve), None if kept == len(curve) - 1 else kept)
        if self.method == "adp" and self.model is not None:
            steps = backup_steps(world, self.model, self.learner.utilities, self.gamma, settings.steps)
        else:
            steps = traced_steps(world, self.learner, self.method)
        return best._replace(learning=learning, steps=steps)

    def follow(self, actions: np.ndarray) -> np.ndarray:
        """TD's utilities when it always takes these actions."""
        learner, settings = self.learner, self.settings
        learner.q[np.arange(len(actions)), actions] = 1
        moves = _ENDLESS if settings.episodes else settings.moves or default_moves(self.world, self.method)
        practise(self.world, learner, None, moves, settings.episodes or _ENDLESS)
        return np.where(learner.visits > 0, learner.utilities, np.nan)[:-1]

    def _epsilon(self, share: float) -> float:
        """Falls geometrically, and then stays. A final value of 0 is reached at the end of the fall."""
        first = 1.0 if self.settings.epsilon is None else self.settings.epsilon
        last = self.settings.final_epsilon
        if last is None:
            last = min(first, _FINAL_EPSILON.get(self.method, 0.02))
        fallen = share / _DECAYING_SHARE
        return float(last if fallen >= 1 else first ** (1 - fallen) * (last or first / 1000) ** fallen)

    def _stage(self, epsilon: float, most_moves: int, most_episodes: int) -> tuple[int, int, float]:
        learner = self.learner._replace(epsilon=epsilon, model=self.model or NO_TRANSITIONS)
        outcome = practise(self.world, learner, self.population, most_moves, most_episodes)
        if self.counts:
            self.counts.add(*learner.memory[: learner.filled[updates.REMEMBERED]].T)
            learner.filled[updates.REMEMBERED] = 0
            self.model = model = self.counts.estimate()
            if self.method == "adp":
                least = planning.least_change(self.gamma, 1000 * planning.tolerance_for(model))
                solving = sweeps(model, learner.utilities, self.gamma, least, self.world.space.shape[-1])
                list(islice(solving, _MOST_SWEEPS_A_STAGE))
            learner.q[:] = planning.action_values(model, learner.utilities, self.gamma)
        return outcome

    def _solution(self) -> Solution:
        learner, tried = self.learner, self.learner.tries > 0
        if self.population is not None:
            return rulebook(self.world, self.population, np.flatnonzero(tried.any(axis=1)))
        utilities = learner.utilities[:-1] if self.method == "td" else None
        return solution_of(self.world, np.where(tried, learner.q, np.nan), self.model, utilities)


def _short(number: float) -> float:
    return float(f"{number:.6g}")
