"""Records each node's arithmetic from the real grower."""

import numpy as np

from glasswood.learn.options import Candidate, Step
from glasswood.learn.trees.grower.assemble import Placement, thresholds_of
from glasswood.learn.trees.grower.presort import Presorted
from glasswood.learn.trees.grower.recipe import CRITERIA, Recipe
from glasswood.learn.trees.grower.state import Output
from glasswood.models.conditions import Condition, branch_conditions, merged
from glasswood.models.tree import Tree


class StepRecorder:
    def __init__(self) -> None:
        self._grown: list[tuple[float, np.ndarray]] = []

    def __call__(self, output: Output, candidates: np.ndarray) -> None:
        self._grown.append((float(output.nodes["impurity"][0]), np.sort(candidates, order="column")))

    def steps(
        self, tree: Tree, grown_as: np.ndarray, data: Presorted, recipe: Recipe, place: Placement | None
    ) -> list[Step]:
        """`grown_as` gives each node's place in the order of growth."""
        steps = []
        paths: dict[int, tuple[Condition, ...]] = {0: ()}
        for node in tree.preorder:
            path, weight = paths.pop(node), float(tree.weight[node]) or 1.0
            if tree.n_children[node]:
                edges = zip(tree.children(node), branch_conditions(tree, node), strict=True)
                paths.update((child, merged((*path, edge))) for child, edge in edges)
            impurity, tests = self._grown[grown_as[node]]
            candidates = [
                Candidate(
                    int(test["column"]),
                    float(test["gain"]) / weight,
                    float(test["split_info"]),
                    None if np.isnan(threshold) else float(threshold),
                )
                for test, threshold in zip(tests, thresholds_of(tests, data, place), strict=True)
            ]
            winner = int(tree.column[node]) if tree.n_children[node] else None
            criterion = CRITERIA[recipe.criterion]
            steps.append(
                Step(path, tree.stats[node], criterion, impurity / weight, candidates, recipe.quinlan, winner)
            )
        return steps
