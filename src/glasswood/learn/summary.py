"""A small tree that mimics a model too large to read."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from glasswood.data.options import ReadOptions
from glasswood.data.origin import quoted_list
from glasswood.data.parts import read_whole
from glasswood.data.table import Table
from glasswood.errors import DataError, OptionError
from glasswood.learn.options import Options
from glasswood.learn.registry import learner_named
from glasswood.learn.trees.default import without_idle_tests
from glasswood.learn.trees.search.objective import Objective
from glasswood.models.fidelity import fidelity_sentence
from glasswood.models.model import Model, Summary

LEAVES = 12
_FOLDS = 3
_MOST_ROWS = 20_000


def summary_of(
    model: Model, table: Table, max_leaves: int | None = None, n_jobs: int | None = None
) -> Summary:
    """`table` needs the columns that the model uses, and no target."""
    if table.n_rows < 2:
        raise DataError("A summary needs at least two rows. Give the training data, or rows like it.")
    if texts := [column.name for column in model.schema.columns if column.kind == "text"]:
        raise OptionError(
            f"A tree cannot mimic this model, which reads the words of {quoted_list(texts)}. "
            "Run glasswood show for its most telling words, or glasswood explain for those of one text."
        )
    table = model.encode(table)
    order = np.random.default_rng(0).permutation(table.n_rows)[:_MOST_ROWS]
    answered = _with_answers(model, table.take(order), n_jobs)
    has_labels = model.schema.target.task == "multilabel"
    learner = learner_named("ml-tree" if has_labels else "tree")
    options = Options(max_leaves=LEAVES if max_leaves is None else max_leaves, prune=False, n_jobs=n_jobs)
    if has_labels:
        options = replace(options, threshold=0.5)

    def fit(rows: Table) -> Model:
        return _without_idle_tests(learner.fit(rows, options))

    fold = np.arange(answered.n_rows) * _FOLDS // answered.n_rows
    mimicked = [
        fit(answered.take(np.flatnonzero(fold != one))).decisions(answered.take(np.flatnonzero(fold == one)))
        for one in np.unique(fold)
    ]
    summary = Summary(fit(answered), _fidelity(answered, mimicked), answered.n_rows)
    note = f"Trained on the answers of another model ({model.title}). {fidelity_sentence(summary)}"
    return replace(summary, tree=summary.tree.recording(notes=(note,)))


def summarise(model: Any, data: Any, max_leaves: int | None = None) -> Summary:
    """A tree of at most `max_leaves` (12) that mimics a model on a frame, array or file, and its fidelity."""
    from glasswood.learn.procedure import model_of

    model = model_of(model)
    if isinstance(data, str | os.PathLike):
        data = read_whole(data, ReadOptions()).encode(model.schema, columns=model.used_columns)
    return summary_of(model, model.encode(data), max_leaves)


def _with_answers(model: Model, table: Table, n_jobs: int | None) -> Table:
    """Columns that the model ignores are made constant, so that the tree cannot credit them."""
    table = replace(
        _used_alone(table, model.used_columns), schema=model.schema, memberships=None, divide=None
    )
    decisions: Any = model.decisions(table, n_jobs)
    if model.schema.target.task == "multilabel":
        from scipy.sparse import csr_array

        return replace(table, labels=csr_array(decisions))
    return replace(table, y=decisions.astype(np.int32) if len(model.classes) else decisions)


def _without_idle_tests(model: Any) -> Model:
    target = model.schema.target
    if target.is_multilabel:
        from glasswood.learn.multilabel.tree import pruning

        return pruning.without_idle_tests(model)
    if not target.is_classification:
        return model
    return replace(model, tree=without_idle_tests(model.tree, Objective(target, None)))


def _fidelity(answered: Table, mimicked: list[Any]) -> float:
    if answered.schema.target.task == "multilabel":
        from scipy.sparse import csr_array, vstack

        said, truth = vstack([csr_array(part) for part in mimicked]), answered.labels
        assert truth is not None
        total = said.count_nonzero() + truth.count_nonzero()
        return float(2 * said.multiply(truth).count_nonzero() / total) if total else 1.0
    said, truth, weights = np.concatenate(mimicked), answered.targets, answered.row_weights
    if answered.schema.target.is_classification:
        return float(np.average(said == truth, weights=weights))
    # In units of the largest deviation, squares neither overflow nor vanish.
    deviations = truth - np.average(truth, weights=weights)
    if truth.min() == truth.max():
        return 1.0
    unit = np.abs(deviations).max()
    return float(1 - weights @ ((truth - said) / unit) ** 2 / (weights @ (deviations / unit) ** 2))


def _used_alone(table: Table, used: list[int]) -> Table:
    width = len(table.schema.columns)
    is_used = np.isin(np.arange(width), used)
    if is_used.all():
        return table
    if table.is_sparse:
        keys: Any = table.keys.copy()
        keys.data[~is_used[keys.indices]] = 0
        keys.eliminate_zeros()
        return replace(table, keys=keys)
    constant = np.zeros(table.n_rows)
    return replace(table, keys=[table.column(at) if is_used[at] else constant for at in range(width)])
