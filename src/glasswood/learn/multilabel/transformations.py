"""Binary relevance, label powerset, classifier chains and RAkEL: a classifier for each group of labels."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array, csr_array

from glasswood.data.origin import counted
from glasswood.data.table import Table
from glasswood.learn.multilabel.groupings import Grouping, groupings
from glasswood.learn.multilabel.powerset import set_classes
from glasswood.learn.multilabel.thresholds import held_out_thresholds
from glasswood.learn.options import Options, Watcher
from glasswood.models.model import Model
from glasswood.models.multilabel.members import Member, member_schema, member_table
from glasswood.models.multilabel.thresholds import Thresholds, given_thresholds
from glasswood.models.multilabel.transformed import Method, TransformedModel
from glasswood.models.results import Training

FitMember = Callable[[Table], Model]

_NO_OR_YES = csr_array(np.array([[0], [1]], np.int32))


def fit_transformed(
    method: Method, fit_member: FitMember, table: Table, options: Options, watcher: Watcher
) -> TransformedModel:
    thresholds = given_thresholds(options.threshold, options.top_k)
    if method == "label-powerset" and options.threshold is None:
        thresholds = thresholds or Thresholds(whole_sets=True)
    groups, of_final = groupings(method, table, options), watcher.part(0, 1 if thresholds else 0.5)

    def fit(rows: Table, min_set: float | None, progress: Callable[[float], None]) -> TransformedModel:
        by_label, members = rows.label_sets.tocsc(), []
        for group in groups:
            members.append(_member(fit_member, rows, by_label, group, min_set))
            progress(len(members) / len(groups))
        training = Training(method, rows.n_rows)
        return TransformedModel(schema=rows.schema, training=training, method=method, members=tuple(members))

    def fit_fold(rows: Table) -> TransformedModel:
        # A set that is common enough in all the rows should be so in a fold's.
        share = rows.row_weights.sum() / table.row_weights.sum()
        return fit(rows, options.min_set and np.floor(options.min_set * share) - 1, lambda done: None)

    model = fit(table, options.min_set, of_final.progress)
    if thresholds is None:
        per_label = options.threshold == "per-label"
        thresholds = held_out_thresholds(
            fit_fold, table, options.random_state, per_label=per_label, n_jobs=options.n_jobs
        )
    notes = _pruning_notes(table, options.min_set) if method == "label-powerset" else ()
    return replace(model, thresholds=thresholds).recording(notes=notes)


def _member(
    fit_member: FitMember, table: Table, by_label: csc_array, group: Grouping, min_set: float | None
) -> Member:
    if len(group.labels) > 1:
        sets, y, rows = set_classes(by_label[:, group.labels].tocsr(), table.row_weights, min_set)
    else:
        y, rows = _marks(by_label, group.labels)[:, 0], None
        sets = _NO_OR_YES if y.min() < y.max() else _NO_OR_YES[y[:1]]
    member = Member(group.labels, sets, sees=group.sees)
    if sets.shape[0] == 1:
        return Member(group.labels, sets)
    schema = member_schema(table.schema, member, as_numbers=table.is_sparse)
    # A chain learns from the true earlier labels, and predicts from its own.
    table = member_table(table, schema, _marks(by_label, group.sees))
    table = table if rows is None else table.take(rows)
    return replace(member, model=fit_member(replace(table, y=y.astype(np.int32))))


def _marks(by_label: csc_array, labels: tuple[int, ...]) -> np.ndarray:
    """A few dense columns. SciPy's own indexing would take as long as fitting a small tree."""
    marks = np.zeros((len(labels), by_label.shape[0]), np.int32)
    for own, label in zip(marks, labels, strict=True):
        own[by_label.indices[by_label.indptr[label] : by_label.indptr[label + 1]]] = 1
    return marks.T


def _pruning_notes(table: Table, min_set: float | None) -> tuple[str, ...]:
    if min_set is None:
        return ()
    kept, _, rows = set_classes(table.label_sets, table.row_weights, min_set)
    if rows is None:
        return ()
    left_out = counted(table.n_rows - len(np.unique(rows)), "row")
    return (
        f"Pruning kept the {counted(kept.shape[0], 'set')} of labels with {min_set:g} rows or more. "
        f"Other rows were learned as the largest kept sets inside their own, except {left_out} with none.",
    )
