"""What the registry knows of a learner."""

from dataclasses import dataclass, fields, replace
from importlib import import_module
from typing import Any

from glasswood.data.origin import quoted_list
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.options import Options, Watcher

_EVERY_LEARNER_TAKES = frozenset({"n_jobs", "random_state", "select", "select_by"})


@dataclass(frozen=True)
class Learner:
    name: str
    title: str
    module: str
    """Holds `fit(table, options, watcher)`, and is imported on first use."""
    options: frozenset[str]
    """Those that it honours, beside the ones that every learner takes."""
    classifies: bool = True
    regresses: bool = False
    multilabel: bool = False
    """It takes rows with several labels as they are."""
    sets_identifiers_aside: bool = False
    """The classic crisp learners stay true to their papers, and use what they are given."""
    reads_text: bool = False
    """It takes columns of free text."""
    opaque: bool = False
    """Its model is too large to read, so `train` adds a small tree that mimics it."""
    extra: str | None = None
    """The extra that installs what it needs."""

    def fit(self, table: Table, options: Options, watcher: Watcher | None = None) -> Any:
        self.check(table, options)
        fit = import_module(self.module).fit
        if options.select is None:
            return fit(table, options, watcher or Watcher())
        from glasswood.learn.selection import fit_on_selected

        rest = replace(options, select=None, select_by=None)
        return fit_on_selected(lambda narrow: fit(narrow, rest, watcher or Watcher()), table, options)

    def suits(self, task: str) -> bool:
        return {"classification": self.classifies, "regression": self.regresses}.get(task, self.multilabel)

    def takes(self, option: str) -> bool:
        return option in self.options or option in _EVERY_LEARNER_TAKES

    def check(self, table: Table, options: Options) -> None:
        self._check_task(table.schema.target.task, table.schema.target.name)
        if table.texts and not self.reads_text:
            raise OptionError(
                f"{self.title} cannot read free text, as in {quoted_list(list(table.texts))}. "
                "Use --model naive-bayes, or ignore that column."
            )
        for option in fields(options):
            if getattr(options, option.name) is not None and not self.takes(option.name):
                from glasswood.learn.registry import LEARNERS

                takers = ", ".join(name for name, learner in LEARNERS.items() if learner.takes(option.name))
                raise OptionError(
                    f"{self.title} has no option {option.name}. It belongs to --model {takers}."
                )
        if options.select_by is not None and options.select is None:
            raise OptionError("--select-by ranks the columns for --select. Give --select N too.")

    def _check_task(self, task: str, target: str) -> None:
        if self.suits(task):
            return
        if task == "multilabel":
            raise OptionError(
                f"{self.title} predicts one answer for a row, but the rows have several labels. "
                "Use --model ml-tree, or wrap it with --multilabel binary-relevance."
            )
        if self.multilabel:
            raise OptionError(
                f"{self.title} predicts sets of labels, but {target!r} was read as one answer for a row. "
                "Use --model tree, give several --target columns, or give --task multilabel."
            )
        read_as, makes, other = (
            ("a number", "classes", "classification")
            if task == "regression"
            else ("classes", "numbers", "regression")
        )
        raise OptionError(
            f"{self.title} predicts {makes}, but {target!r} was read as {read_as}. "
            f"Use --model tree or --model cart, or give --task {other}."
        )
