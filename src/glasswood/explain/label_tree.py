"""Reasons for a multi-label tree. Its rules and smallest changes are those of `by_set`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.labels.forms import as_texts
from glasswood.data.schema import Label
from glasswood.data.table import Table
from glasswood.explain.columns import columns_by_rule
from glasswood.explain.contributions import tree_contributions
from glasswood.explain.ends import Ends
from glasswood.explain.explanation import Explanation, explain_by_rule
from glasswood.explain.label_parts import (
    LabelParts,
    explained_labels,
    parts_as_data,
    parts_by_label,
    parts_lines,
)
from glasswood.explain.prose import aligned, change_lines, reason_lines
from glasswood.models.intervals import share_interval
from glasswood.models.label_trees.tree import LabelTreeModel
from glasswood.models.outcome import LabelShare, label_shares, node_outcome, rows_text
from glasswood.models.outline import threshold_lines
from glasswood.models.wording import label_text, percent, set_text, visible

_MISSED_SHOWN = 2
_LABELS_SHOWN = 20


@dataclass(frozen=True, repr=False)
class LabelTreeExplanation(Explanation):
    """`prediction` is a tuple of labels, best first. `base` and `contributions` are those of the best."""

    by_label: dict[Label, LabelParts]
    """For each predicted label, or for the best one if none is predicted."""
    labels: tuple[LabelShare, ...]
    missed: tuple[LabelShare, ...]
    """The labels that were predicted, and the best of those that were not."""
    choosing: tuple[str, ...]
    """How scores become a set, in words."""

    @property
    def prediction(self) -> Any:
        return self.outcome.prediction

    @property
    def _after_change(self) -> Any:
        return self.change.prediction if self.change else ()

    def to_dict(self) -> dict[str, Any]:
        data = super().to_dict()
        return data | {
            "prediction": list(self.prediction),
            "change": data["change"] and data["change"] | {"prediction": list(self._after_change)},
            "by_label": parts_as_data(self.by_label),
            "shares": {str(one.label): one.share for one in self.labels},
        }

    def __repr__(self) -> str:
        target = visible(self.target)
        then = f"{target} = {set_text(self._after_change, _LABELS_SHOWN)}"
        sections = (
            [f"{target} = {set_text(self.prediction, _LABELS_SHOWN)}"],
            reason_lines(self),
            self._evidence(),
            parts_lines(self.by_label),
            change_lines(self, "labels", then),
        )
        return "\n\n".join(filter(None, map("\n".join, sections)))

    def _evidence(self) -> Iterator[str]:
        support = self.outcome.support

        def figures(one: LabelShare) -> str:
            low, high = map(percent, share_interval(one.share * support, support))
            return f"{percent(one.share):>4} (95% interval {low} to {high}), score {one.score:.3f}"

        yield "Evidence"
        yield f"  Of {rows_text(support)} like this in training, the share with each label:"
        rows = [(f"  {label_text(one.label)}", figures(one)) for one in self.labels[:_LABELS_SHOWN]]
        rows += [(f"  {label_text(one.label)}", f"{figures(one)}: not predicted") for one in self.missed]
        yield from aligned(rows) if rows else ["    none had any label"]
        if self.outcome.thin:
            yield "  That is thin evidence."
        yield from (f"  {line}" for line in self.choosing)


def explain(model: LabelTreeModel, table: Table, locked: Any = ()) -> LabelTreeExplanation:
    plain, tree = explain_by_rule(model.by_set, table, locked), model.tree
    node = int(model.nodes_of(table)[0])
    outcome: Any = node_outcome(model, node)
    labels = explained_labels(model, tree.value[[node]])
    ends = Ends(np.arange(len(labels)), np.full(len(labels), node), np.ones(len(labels)))
    by_label = parts_by_label(model, labels, *tree_contributions(tree, ends, labels)[:2])
    best = next(iter(by_label.values()))
    others = np.setdiff1d(np.flatnonzero(tree.value[node] > 0), model.node_sets[[node]].indices)
    missed = label_shares(model, others, tree.stats[node], tree.value[node], outcome.support)
    change = plain.change
    if change:
        change = replace(change, prediction=node_outcome(model, int(change.prediction)).prediction)
    own = {
        "outcome": outcome,
        "probabilities": dict(zip(model.schema.target.classes, tree.value[node].tolist(), strict=True)),
        "base": best.base,
        "contributions": best.contributions,
        "change": change,
    }
    return LabelTreeExplanation(
        **vars(plain) | own,
        by_label=by_label,
        labels=outcome.labels,
        missed=missed[:_MISSED_SHOWN],
        choosing=tuple(threshold_lines(model)),
    )


def reason_columns(model: LabelTreeModel, table: Table, locked: Any = ()) -> pl.DataFrame:
    """The columns of a single-label tree. `base` and the contributions explain the score of `best_label`."""
    plain, tree, nodes = columns_by_rule(model.by_set, table, locked), model.tree, model.nodes_of(table)
    ended, place = np.unique(nodes, return_inverse=True)
    outcomes = [node_outcome(model, node) for node in ended.tolist()]
    best = model.hierarchy.ranked(tree.value[ended], 1)[:, 0]
    parts = tree_contributions(tree, Ends(np.arange(len(ended)), ended, np.ones(len(ended))), best)
    figures = dict.fromkeys(("confidence", "interval_low", "interval_high"), pl.Float64)
    evidence = pl.DataFrame([(one.confidence, *one.interval) for one in outcomes], figures, orient="row")
    sets = pl.Series("prediction_if_changed", as_texts(model.node_sets, model.schema.target), pl.String)
    names = (f"contribution_{model.schema.columns[index].name}" for index in model.used_columns)
    sums = {"best_label": pl.Series(model.schema.target.classes).gather(best), "base": parts.base}
    return pl.DataFrame(
        [
            *plain.select("rule", "reason", "support"),
            *evidence[place],
            plain["change"],
            sets.gather(plain["prediction_if_changed"].cast(pl.Int64)),
            *pl.DataFrame(sums | dict(zip(names, parts.by_column, strict=True)))[place],
        ]
    )
