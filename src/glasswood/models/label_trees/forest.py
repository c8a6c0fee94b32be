"""A random forest of multi-label trees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glasswood.data.table import Table
from glasswood.models.ensembles.forest import Forest
from glasswood.models.ensembles.paths import path_contributions
from glasswood.models.model import Breakdown, Size
from glasswood.models.multilabel.base import LabelModel
from glasswood.models.results import Record
from glasswood.models.wording import percent


class OutOfBagF1(Record, frozen=True):
    """Micro F1 on training rows, each predicted by the trees that did not learn from it."""

    micro_f1: float
    n_rows: int


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class LabelForestModel(LabelModel):
    """A label's score is its mean share in the leaves that a row reaches."""

    family = "label_trees"

    forest: Forest
    columns_drawn: int
    out_of_bag: OutOfBagF1 | None = None

    @property
    def used_columns(self) -> list[int]:
        return self.forest.used_columns

    @property
    def n_leaves(self) -> int:
        return self.forest.n_leaves

    @property
    def size(self) -> Size:
        return Size.of(self.forest.n_trees, "tree")

    @property
    def title(self) -> str:
        return f"Multi-label forest: {self.size}"

    @cached_property
    def importances(self) -> np.ndarray:
        return self.forest.importances

    def raw_scores(self, table: Table, n_jobs: int | None = None) -> np.ndarray:
        return self.forest.values(table, n_jobs)

    def best_labels(self, table: Table) -> np.ndarray:
        """The position of each row's best label, before a child has raised any parent."""
        step = self.forest.rows_a_block
        parts = np.split(np.arange(table.n_rows), range(step, table.n_rows, step))
        return np.concatenate([self.raw_scores(table.take(rows)).argmax(axis=1) for rows in parts])

    def contributions(self, table: Table) -> Breakdown:
        """To the score of each row's best label."""
        return Breakdown(*path_contributions(self.forest, table, self.best_labels(table)), "score")

    def label_contributions(self, row: Table, labels: np.ndarray) -> Breakdown:
        """To the scores of these labels for one row. A parent that a child has raised gets the child's."""
        raw, below = self.raw_scores(row)[0], self.hierarchy.lineage[:, labels].toarray()
        raised = (below * raw[:, None]).argmax(axis=0)
        sources = np.where(raw[raised] > raw[labels], raised, labels)
        return Breakdown(*path_contributions(self.forest, row.take(np.zeros_like(labels)), sources), "score")

    def text(self, most_lines: int | None = None) -> str:
        leaves, columns = (
            Size.of(self.n_leaves, "leaf", "leaves"),
            Size.of(len(self.schema.columns), "column"),
        )
        lines = [
            f"The mean of {self.size}, each grown on a bootstrap sample of the rows: {leaves} in all.",
            f"Each test was the best among {self.columns_drawn:,} of the {columns}.",
            str(self.thresholds),
        ]
        if bag := self.out_of_bag:
            lines.append(f"Out of bag: micro F1 {percent(bag.micro_f1, 1)} on {Size.of(bag.n_rows, 'row')}.")
        return "\n".join(lines)
