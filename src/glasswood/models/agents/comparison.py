"""How several methods learned in one environment."""

import math
from statistics import fmean, median_low
from typing import Any

import msgspec

from glasswood.data.origin import counted
from glasswood.models.agents.records import Checkpoint
from glasswood.models.agents.wording import figure
from glasswood.models.results import Record
from glasswood.models.sheets import aligned
from glasswood.models.wording import visible

KINDS = {"adp": "model-based", "td": "TD, with a learned model to act"}
HEADER = ("method", "kind", "mean return", "worst seed", "best seed", "seeds at goal", "moves to goal")
_NEAR = 0.05


class Run(Record, frozen=True):
    method: str
    seed: int
    final_return: float
    curve: tuple[Checkpoint, ...]


class Comparison(Record, frozen=True):
    environment: str
    runs: tuple[Run, ...]
    planned: float | None
    """Value iteration's return, where the transitions are known."""
    episodes: int
    """Each final return is the mean of at least so many."""

    @property
    def by_method(self) -> dict[str, list[Run]]:
        methods = dict.fromkeys(run.method for run in self.runs)
        return {method: [run for run in self.runs if run.method == method] for method in methods}

    @property
    def goal(self) -> float:
        best = max(run.final_return for run in self.runs) if self.planned is None else self.planned
        return best - _NEAR * abs(best)

    def summaries(self) -> list[dict[str, Any]]:
        summaries, goal = [], self.goal
        for method, runs in self.by_method.items():
            returns = [run.final_return for run in runs]
            moves = [next((at.moves for at in run.curve if at.greedy >= goal), math.inf) for run in runs]
            summaries.append(
                {
                    "method": method,
                    "kind": KINDS.get(method, "model-free"),
                    "mean_return": fmean(returns),
                    "worst_return": min(returns),
                    "best_return": max(returns),
                    "seeds_at_goal": sum(value >= goal for value in returns),
                    "moves_to_goal": None if median_low(moves) == math.inf else median_low(moves),
                }
            )
        return summaries

    def rows(self) -> list[list[str]]:
        rows = [
            [
                one["method"],
                one["kind"],
                *(figure(one[f"{which}_return"]) for which in ("mean", "worst", "best")),
                f"{one['seeds_at_goal']} of {len(self.by_method[one['method']])}",
                "never" if one["moves_to_goal"] is None else f"{one['moves_to_goal']:,}",
            ]
            for one in self.summaries()
        ]
        if self.planned is not None:
            rows.append(["value-iteration", "given the model", figure(self.planned), "", "", "", ""])
        return rows

    @property
    def title(self) -> str:
        seeds = counted(len({run.seed for run in self.runs}), "seed")
        return f"Learning in {visible(self.environment)}, over {seeds}"

    @property
    def note(self) -> str:
        best = "the best run's" if self.planned is None else "value iteration's"
        return (
            f"A return is the mean of {self.episodes:,} or more new episodes, without exploring. The goal is "
            f"{figure(self.goal)}: within 5% of {best} return. Moves to goal is the median, over the seeds, "
            "of the experience at the first checkpoint that met it."
        )

    def to_dict(self) -> dict[str, Any]:
        return {"goal": self.goal, "methods": self.summaries(), **msgspec.to_builtins(self)}

    def table_text(self) -> str:
        return "\n".join(aligned([HEADER, *self.rows()], left=(0, 1)))

    def __repr__(self) -> str:
        return f"{self.title}\n{self.table_text()}\n\n{self.note}"
