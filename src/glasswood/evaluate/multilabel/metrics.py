"""The measures of predicted sets and rankings. Sets are sparse; scikit-learn gives those that it has."""

import numpy as np
from scipy.sparse import csr_array
from sklearn import metrics

from glasswood.data.labels.given import widened
from glasswood.models.multilabel.hierarchy import Hierarchy


def set_measures(truth: csr_array, chosen: csr_array, weights: np.ndarray | None = None) -> dict[str, float]:
    """An F1 with nothing to find and nothing found counts as 0, as it does in scikit-learn."""
    n_labels = truth.shape[1]
    # scikit-learn takes one column for a binary target, so a lone label gets an empty neighbour.
    truth, chosen = (widened(sets, max(2, n_labels)) for sets in (truth, chosen))
    f1 = {"sample_weight": weights, "zero_division": 0, "labels": np.arange(n_labels)}
    precision, recall, micro, _ = metrics.precision_recall_fscore_support(
        truth, chosen, average="micro", **f1
    )
    measures = {
        "micro_f1": micro,
        "micro_precision": precision,
        "micro_recall": recall,
        "macro_f1": metrics.f1_score(truth, chosen, average="macro", **f1),
        "example_f1": metrics.f1_score(truth, chosen, average="samples", **f1),
        "subset_accuracy": metrics.accuracy_score(truth, chosen, sample_weight=weights),
        "hamming_loss": metrics.hamming_loss(truth, chosen, sample_weight=weights)
        * truth.shape[1]
        / n_labels,
    }
    return {name: float(value) for name, value in measures.items()}


def hierarchical_f1(
    truth: csr_array, chosen: csr_array, hierarchy: Hierarchy, weights: np.ndarray | None = None
) -> float:
    """Micro F1 once both sides have all their ancestors (Kiritchenko et al., 2005)."""
    return micro_f1(hierarchy.closed(truth, groups=True), hierarchy.closed(chosen, groups=True), weights)


def micro_f1(truth: csr_array, chosen: csr_array, weights: np.ndarray | None = None) -> float:
    truth, chosen = (widened(sets, max(2, truth.shape[1])) for sets in (truth, chosen))
    return float(metrics.f1_score(truth, chosen, average="micro", sample_weight=weights, zero_division=0))


def ranking_measures(
    truth: csr_array, scores: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    """For a batch with the scores of all labels, of which there are two or more. Each is a mean over rows."""
    dense = truth.astype(np.int8).toarray()
    return {
        "ndcg": float(metrics.ndcg_score(dense, scores, sample_weight=weights)),
        "ranking_loss": float(metrics.label_ranking_loss(dense, scores, sample_weight=weights)),
        "coverage": float(metrics.coverage_error(dense, scores, sample_weight=weights)),
    }


def precision_at(truth: csr_array, ranked: np.ndarray, k: int, weights: np.ndarray | None = None) -> float:
    """The share of each row's first `k` labels that are right. `ranked` is best first, padded with -1."""
    return float(np.average(_hits(truth, ranked[:, :k]).sum(axis=1), weights=weights) / k)


def ndcg_at(truth: csr_array, ranked: np.ndarray, k: int, weights: np.ndarray | None = None) -> float:
    """nDCG of the first `k` labels, for rankings too wide for scikit-learn's dense scores."""
    hits = _hits(truth, ranked[:, :k])
    discounts = 1 / np.log2(np.arange(k) + 2)
    ideal = np.cumsum(discounts)[np.clip(np.diff(truth.indptr), 1, k) - 1]
    return float(np.average(hits @ discounts[: hits.shape[1]] / ideal, weights=weights))


def _hits(truth: csr_array, ranked: np.ndarray) -> np.ndarray:
    hits = np.zeros(ranked.shape)
    rows, places = np.nonzero(ranked >= 0)
    if len(rows):
        hits[rows, places] = truth[rows, ranked[rows, places]]
    return hits
