"""The one list of learners, behind `--model`, the estimators and the conformance tests."""

from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any

from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.options import Options, Watcher

_EVERYWHERE = frozenset(
    {"max_leaves", "max_depth", "min_leaf", "prune", "class_weight", "n_jobs", "random_state"}
)
_FUZZY = frozenset(
    {"terms", "n_terms", "shape", "placement", "beta", "min_split", "inference"}
    | (_EVERYWHERE - {"min_leaf"})
)


@dataclass(frozen=True)
class Learner:
    name: str
    title: str
    module: str
    """Holds `fit(table, options, watcher)`, and is imported on first use."""
    options: frozenset[str]
    regresses: bool = False
    is_fuzzy: bool = False
    """It gives a `FuzzyModel`, not a `TreeModel`."""

    @property
    def sets_identifiers_aside(self) -> bool:
        """The classic crisp learners stay true to their papers, and use what they are given."""
        return self.name == "tree" or self.is_fuzzy

    def fit(self, table: Table, options: Options, watcher: Watcher | None = None) -> Any:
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
        Learner(
            "fuzzy",
            "The tuned fuzzy tree",
            "glasswood.learn.fuzzy.tuned",
            _EVERYWHERE | {"cv"},
            regresses=True,
            is_fuzzy=True,
        ),
        Learner(
            "fuzzy-id3",
            "Fuzzy ID3",
            "glasswood.learn.fuzzy.id3",
            _FUZZY | {"intersection", "min_gain"},
            is_fuzzy=True,
        ),
        Learner(
            "min-ambiguity",
            "Minimum ambiguity",
            "glasswood.learn.fuzzy.min_ambiguity",
            _FUZZY | {"alpha", "truth_weights"},
            is_fuzzy=True,
        ),
    )
}
CRISP_LEARNERS = {name: learner for name, learner in LEARNERS.items() if not learner.is_fuzzy}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise OptionError(f"There is no model {name!r}. Choose one of: {', '.join(LEARNERS)}.")
    return LEARNERS[name]
