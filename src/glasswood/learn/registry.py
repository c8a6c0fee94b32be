"""The one list of learners, behind `--model`, the estimators and the conformance tests."""

from dataclasses import dataclass, fields
from importlib import import_module

from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.options import Options, Watcher
from glasswood.models.tree_model import TreeModel

_EVERYWHERE = frozenset(
    {"max_leaves", "max_depth", "min_leaf", "prune", "class_weight", "n_jobs", "random_state"}
)


@dataclass(frozen=True)
class Learner:
    name: str
    title: str
    module: str
    """Holds `fit(table, options, watcher)`, and is imported on first use."""
    options: frozenset[str]
    regresses: bool = False

    def fit(self, table: Table, options: Options, watcher: Watcher | None = None) -> TreeModel:
        self.check(table, options)
        return import_module(self.module).fit(table, options, watcher or Watcher())

    def check(self, table: Table, options: Options) -> None:
        if not (self.regresses or table.schema.target.is_classification):
            raise OptionError(
                f"{self.title} predicts classes, but {table.schema.target.name!r} was read as a number. "
                "Use --model tree or --model cart, or give --task classification."
            )
        for option in fields(options):
            if option.name not in self.options and getattr(options, option.name) is not None:
                takers = ", ".join(
                    name for name, learner in LEARNERS.items() if option.name in learner.options
                )
                raise OptionError(
                    f"{self.title} has no option {option.name}. It belongs to --model {takers}."
                )


LEARNERS = {
    learner.name: learner
    for learner in (
        Learner(
            "tree",
            "The default tree",
            "glasswood.learn.trees.default",
            _EVERYWHERE | {"costs", "monotonic", "cv"},
            regresses=True,
        ),
        Learner("id3", "ID3", "glasswood.learn.trees.id3", _EVERYWHERE | {"min_gain"}),
        Learner("c45", "C4.5", "glasswood.learn.trees.c45", _EVERYWHERE | {"confidence", "subtree_raising"}),
        Learner(
            "cart",
            "CART",
            "glasswood.learn.trees.cart",
            _EVERYWHERE | {"criterion", "min_gain", "cv"},
            regresses=True,
        ),
    )
}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise OptionError(f"There is no model {name!r}. Choose one of: {', '.join(LEARNERS)}.")
    return LEARNERS[name]
