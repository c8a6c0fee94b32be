"""Every measure of a multi-label model, each beside the best constant guess of the training side."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.labels.given import distinct_sets
from glasswood.data.labels.links import links_in_names
from glasswood.data.schema import Target
from glasswood.data.table import Table
from glasswood.evaluate.folds import Splits
from glasswood.evaluate.held_out import prior_of
from glasswood.evaluate.multilabel import metrics
from glasswood.evaluate.multilabel.answers import RANKS_KEPT, LabelAnswers
from glasswood.evaluate.noise import Sample
from glasswood.models.multilabel.hierarchy import Hierarchy
from glasswood.models.results import Evaluation, LabelCounts, Measure, Score

MOST_LABELS_RECORDED = 1000


def evaluate_labels(
    model: Any, table: Table, prior: np.ndarray, method: str, *, n_jobs: int | None = None, **facts: Any
) -> Evaluation:
    answers = LabelAnswers.of(model, table, prior, n_jobs)
    return summarise_labels(model.schema.target, table.schema.target, answers, method, **facts)


def cross_validate_labels(
    fit: Callable[[Table], Any],
    table: Table,
    splits: Splits,
    method: str,
    *,
    n_jobs: int | None,
    **facts: Any,
) -> Evaluation:
    """The score of the answers that models which `fit` made without each row give for it."""
    n_scored, parts = sum(len(rows) for _, rows in splits), []
    for training_rows, held_rows in splits:
        training = table.take(training_rows)
        parts.append(
            LabelAnswers.of(fit(training), table.take(held_rows), prior_of(training), n_jobs, n_scored)
        )
    return summarise_labels(
        table.schema.target, table.schema.target, LabelAnswers.joined(parts), method, **facts
    )


def summarise_labels(
    trained: Target,
    scored: Target,
    answers: LabelAnswers,
    method: str,
    *,
    independent: bool = True,
    clusters: np.ndarray | None = None,
) -> Evaluation:
    """`scored` is the target of the scored rows, which also has the labels that training never saw."""
    n_known, n_rows = len(trained.classes), len(answers.weights)
    measures = dict(_set_measures(answers, _hierarchy(trained, scored))) | dict(_ranking_measures(answers))
    support, predicted, hits = (
        answers.weights @ sets for sets in (answers.truth, answers.chosen, answers.truth * answers.chosen)
    )
    commonest = np.sort(np.argsort(-support, kind="stable")[:MOST_LABELS_RECORDED]).tolist()
    n_ranked = sum(part.n_rows for part in answers.rankings)
    return Evaluation(
        method,
        n_rows,
        (headline(answers, clusters),),
        independent,
        measures=measures,
        labels=tuple(
            LabelCounts(scored.classes[at], float(support[at]), float(predicted[at]), float(hits[at]))
            for at in commonest
        ),
        unseen_labels=float(support[n_known:].sum()) or None,
        n_ranked=n_ranked if 0 < n_ranked < n_rows else None,
    )


def _hierarchy(trained: Target, scored: Target) -> Hierarchy:
    """Where names gave the hierarchy, they also place the labels that training never saw."""
    is_by_name = trained.links and trained.links == links_in_names(trained.classes)
    return Hierarchy(scored.classes, links_in_names(scored.classes) if is_by_name else trained.links)


def _set_measures(answers: LabelAnswers, hierarchy: Hierarchy) -> Iterator[tuple[str, Measure]]:
    def measured(chosen: csr_array) -> dict[str, float]:
        found = metrics.set_measures(answers.truth, chosen, answers.weights)
        if not hierarchy.is_flat:
            found["hierarchical_f1"] = metrics.hierarchical_f1(
                answers.truth, chosen, hierarchy, answers.weights
            )
        return found

    own, constant, majority = map(measured, (answers.chosen, answers.constant, answers.majority))
    # The guess that is best for F1 makes many mistakes, and would flatter the model where those are counted.
    constant["hamming_loss"] = majority["hamming_loss"]
    by_set = np.bincount(distinct_sets(answers.truth)[1], answers.weights)
    constant["subset_accuracy"] = float(by_set.max() / by_set.sum())
    return ((name, Measure(value, constant[name])) for name, value in own.items())


def _ranking_measures(answers: LabelAnswers) -> Iterator[tuple[str, Measure]]:
    for k in range(1, min(RANKS_KEPT, answers.truth.shape[1] - 1) + 1, 2):
        rankings = (answers.ranked, answers.commonest)
        yield (
            f"precision_at_{k}",
            Measure(*(metrics.precision_at(answers.truth, one, k, answers.weights) for one in rankings)),
        )
    parts = answers.rankings
    for name in parts[0].model if parts else ():
        pairs = [(part.model[name], part.baseline[name]) for part in parts]
        yield name, Measure(*np.average(pairs, axis=0, weights=[part.weight for part in parts]).tolist())


def headline(answers: LabelAnswers, clusters: np.ndarray | None) -> Score:
    """Micro F1 is the mean of the rows' own F1, each weighted by its true and predicted labels together."""
    sample = Sample(answers.weights, clusters)
    (f1, sizes, own), (baseline, other_sizes, other) = (
        f1_by_row(answers.truth, chosen, answers.weights) for chosen in (answers.chosen, answers.constant)
    )
    if not sizes.any():
        return Score("micro_f1", 0.0, 0.0, 1.0, baseline, False)
    low, high = Sample(answers.weights * sizes, clusters).bounded_interval(own, 0.0, 1.0)
    # To first order each F1 is also a plain mean over rows, so the two can be paired.
    leads = f1 - baseline + sizes * (own - f1) / sample.mean(sizes)
    leads -= other_sizes * (other - baseline) / sample.mean(other_sizes)
    return Score("micro_f1", f1, low, high, baseline, sample.exceeds_noise(leads))


def f1_by_row(
    truth: csr_array, chosen: csr_array, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    sizes, twice_hits = np.diff(truth.indptr) + np.diff(chosen.indptr), 2 * (truth * chosen).sum(axis=1)
    return float(weights @ twice_hits / (weights @ sizes or 1)), sizes, twice_hits / np.maximum(sizes, 1)
