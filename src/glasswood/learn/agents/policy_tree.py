"""A small tree for a policy, chosen by the return that it earns.

Trees of rising size learn the table's actions. States count by their visits, those of failed trees included,
so that the next tree mends the mistakes that matter (as in DAgger: Ross, Gordon and Bagnell, 2011).
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glasswood.data.table import Table
from glasswood.learn.agents.chance import CHOOSING, CONFIRMING, stream
from glasswood.learn.agents.episodes import Policy, play
from glasswood.learn.agents.planning import reachable
from glasswood.learn.agents.solution import Solution, episodes_to_judge
from glasswood.learn.agents.worlds.world import World
from glasswood.learn.options import Options, Watcher
from glasswood.learn.trees import cart, default
from glasswood.learn.trees.default import without_idle_tests
from glasswood.learn.trees.recount import recounted
from glasswood.learn.trees.search.objective import Objective
from glasswood.models.agents.records import Returns
from glasswood.models.agents.rules import best_of
from glasswood.models.tree import Tree
from glasswood.models.tree_model import TreeModel

SMALL = 16
_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024)
_ROUNDS = 3
_MOST_UNVISITED = 10_000
_MOST_CONFIRMED = 5
_SLACK = 0.01
_UNVISITED = 10.0
"""The weight of a state that no episode reached: the least that a tree's text does not mark as thin."""


class _Candidate(NamedTuple):
    model: TreeModel
    returns: Returns


def _meets(returns: Returns, goal: Returns) -> bool:
    """The discounted return counts too, since it tells a short way from a long one."""
    pairs = ((returns.mean, goal.mean), (returns.discounted, goal.discounted))
    return all(own >= wanted - _SLACK * abs(wanted) for own, wanted in pairs)


def _merit(candidate: _Candidate) -> tuple[float, float, int]:
    return candidate.returns.mean, candidate.returns.discounted, -candidate.model.n_leaves


def tree_policy(world: World, model: TreeModel) -> Policy:
    return lambda states: model.decisions(
        Table(model.schema, world.space.keys(world.numbers(states)), len(states)), 1
    )


class TreeSearch:
    def __init__(self, world: World, solution: Solution, seed: int) -> None:
        self.world, self.solution, self.seed = world, solution, seed
        table = solution.table
        self.is_best = best_of(table.q, table.utilities)
        if solution.learning.gamma == 1:
            # Without a discount, an action that ties may still lead nowhere.
            self.is_best = np.arange(len(world.actions)) == table.actions[:, None]
        self.stakes = np.fmax.reduce(table.q, axis=1, initial=-np.inf) - np.fmin.reduce(
            table.q, axis=1, initial=np.inf
        )
        self.matters = np.ones(len(table.q), bool)
        if world.transitions is not None:
            self.matters = reachable(world.transitions)[table.states]
        self.goal, visits = self._play(solution.policy, CHOOSING)
        self.visits = visits[table.states]
        self.has_choice = self.matters & ~self.is_best.all(axis=1)

    def best(self, max_leaves: int | None, progress: Callable[[float], None]) -> TreeModel:
        """A small tree that is exact, or else the smallest that earns what the table does."""
        if not self.world.space.is_binned:
            for size in _sizes(min(SMALL, max_leaves or SMALL)):
                model = self._fit(size, np.full(len(self.visits), _UNVISITED), self.has_choice)
                if self.agreement(model) == 1 and _meets(self._tried(model)[0].returns, self.goal):
                    return model
        candidates: list[_Candidate] = []
        for size in _sizes(max_leaves or _SIZES[-1]):
            candidates += self._candidates(size)
            progress(min(0.9, size / (SMALL + 2)))
            is_met = any(_meets(candidate.returns, self.goal) for candidate in candidates)
            # Where bins blur the states, a tree can beat its table, and so every small size is tried.
            if self.world.space.is_binned and size >= SMALL:
                break
            if is_met and not self.world.space.is_binned:
                break
        return self._confirmed(candidates)

    def agreement(self, model: TreeModel) -> float:
        rows = np.flatnonzero(self.has_choice)
        chosen = tree_policy(self.world, model)(self.solution.table.states[rows])
        return float(self.is_best[rows, chosen].mean()) if len(rows) else 1.0

    def _candidates(self, size: int) -> Iterator[_Candidate]:
        # Among very many states, new episodes may meet none that the table knows.
        visits = self.visits.astype(float) if self.visits.any() else np.ones(len(self.visits))
        for attempt in range(_ROUNDS if size > 1 else 1):
            weights = visits * np.maximum(self.stakes, 0) if attempt == 1 else visits
            if not weights.any():
                continue
            # An unvisited state counts for a little, so that the tree says something sensible there.
            weights = np.round(_UNVISITED * (1 + 100 * weights / weights.mean()))
            candidate, own_visits = self._tried(
                self._fit(size, weights, self.has_choice | (visits > 0), visits > 0)
            )
            yield candidate
            if _meets(candidate.returns, self.goal) and not self.world.space.is_binned:
                return
            visits = visits + own_visits * (self.visits.sum() / max(1, own_visits.sum()))

    def _confirmed(self, candidates: list[_Candidate]) -> TreeModel:
        """The best of many on a few episodes is partly lucky, so the smallest good ones play new episodes."""
        top = max(candidates, key=_merit)
        goal = max(top.returns, self.goal, key=lambda r: r.mean) if self.world.space.is_binned else self.goal
        good = [candidate for candidate in candidates if _meets(candidate.returns, goal)]
        if not good or self.world.transitions is not None:
            return min(good or [top], key=lambda candidate: candidate.model.n_leaves).model
        good.sort(key=lambda candidate: (candidate.model.n_leaves, -candidate.returns.mean))
        retried = []
        for model, _ in good[:_MOST_CONFIRMED]:
            retried.append(_Candidate(model, self._play(tree_policy(self.world, model), CONFIRMING, 3)[0]))
            if _meets(retried[-1].returns, goal):
                break
        return max(retried, key=_merit).model

    def _tried(self, model: TreeModel) -> tuple[_Candidate, np.ndarray]:
        returns, visits = self._play(tree_policy(self.world, model), CHOOSING)
        return _Candidate(model, returns), visits[self.solution.table.states]

    def _play(self, policy: Policy, use: int, times: int = 1) -> tuple[Returns, np.ndarray]:
        episodes, gamma = times * episodes_to_judge(self.world), self.solution.learning.gamma
        return play(self.world, policy, gamma, episodes, stream(self.seed, use))

    def _fit(
        self, size: int, weights: np.ndarray, wanted: np.ndarray, needed: np.ndarray | None = None
    ) -> TreeModel:
        world, table = self.world, self.solution.table
        rows = np.flatnonzero(wanted if wanted.any() else ~wanted)
        if len(rows) > _MOST_UNVISITED:
            rows = np.random.default_rng(self.seed).choice(rows, _MOST_UNVISITED, replace=False)
            rows = np.union1d(rows, np.flatnonzero(needed) if needed is not None else rows)
        keys = world.space.keys(world.numbers(table.states[rows]))
        states = Table(world.schema, keys, len(rows), table.actions[rows].astype(np.int32), weights[rows])
        options = Options(max_leaves=size, prune=False, n_jobs=1, random_state=self.seed % 2**32)
        model = (default if size <= SMALL else cart).fit(states, options, Watcher())
        tree = without_idle_tests(recounted(model.tree, states), Objective(world.schema.target, None))
        return replace(model, tree=self._on_cuts(tree))

    def _on_cuts(self, tree: Tree) -> Tree:
        """With its thresholds on the bins' cuts, a tree treats a raw observation as it treats its bin.

        Whole numbers get whole thresholds, which read better.
        """
        threshold = tree.threshold.copy()
        for feature, axis in enumerate(self.world.space.axes):
            nodes = tree.column == feature
            if not (axis.cuts or np.mod(axis.levels, 1).any()):
                threshold[nodes] = np.floor(threshold[nodes])
            elif axis.cuts:
                threshold[nodes] = np.take(
                    axis.cuts, np.searchsorted(axis.cuts, threshold[nodes], "right") - 1
                )
        return replace(tree, threshold=threshold)


def _sizes(most: int) -> list[int]:
    return [*(size for size in _SIZES if size < most), most]
