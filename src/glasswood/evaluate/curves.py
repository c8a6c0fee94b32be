"""ROC, calibration and residuals, binned so that they stay small and show no single row."""

import numpy as np

from glasswood.evaluate.held_out import HeldOut
from glasswood.evaluate.noise import effective_rows
from glasswood.models.intervals import share_interval
from glasswood.models.results import Bin, ClassCurves

_MOST_CLASSES = 12
_MOST_ROC_POINTS = 40
_MOST_BINS = 10
_ROWS_A_BIN = 20
_LEAST_ROWS_A_BIN = 5


def class_curves(held: HeldOut) -> tuple[ClassCurves, ...]:
    """For the rarer of two classes; among more, for the commonest twelve, each against the rest."""
    seen = held.truth >= 0
    totals = np.bincount(held.truth[seen], held.weights[seen], held.values.shape[1])
    commonest_first = np.argsort(-totals, kind="stable")
    chosen = commonest_first[1:] if len(totals) == 2 else np.sort(commonest_first[:_MOST_CLASSES])
    curves = []
    for position in chosen.tolist():
        hits, scores = held.truth == position, held.values[:, position]
        if hits.any() and not hits.all():
            probabilities, levels = np.unique(scores, return_inverse=True)
            auc, roc = _roc(levels, hits, held.weights)
            groups = _bins(levels, probabilities)
            bins = tuple(_share_bin(scores[rows], hits[rows], held.weights[rows]) for rows in groups)
            curves.append(ClassCurves(position, auc, roc, bins))
    return tuple(curves)


def residual_bins(held: HeldOut) -> tuple[Bin, ...]:
    """The observed numbers against the predicted ones."""
    predicted = held.values[:, 0]
    bins = []
    for rows in _bins(np.unique(predicted, return_inverse=True)[1]):
        weights, truth = held.weights[rows], held.truth[rows]
        shares = weights / weights.sum()
        low, high = np.quantile(truth, [0.1, 0.9], weights=weights, method="inverted_cdf").tolist()
        means = float(np.sum(shares * predicted[rows])), float(np.sum(shares * truth))
        bins.append(Bin(*means, float(weights.sum()), low, high))
    return tuple(bins)


def _roc(
    levels: np.ndarray, hits: np.ndarray, weights: np.ndarray
) -> tuple[float, tuple[tuple[float, float], ...]]:
    """The exact area, and points spread evenly along the curve."""
    passed = np.array([np.bincount(levels, weights * side)[::-1].cumsum() for side in (~hits, hits)])
    rates = np.pad(passed / passed[:, -1:], ((0, 0), (1, 0)))
    auc = float(np.trapezoid(rates[1], rates[0]))
    if rates.shape[1] > _MOST_ROC_POINTS:
        # Both ends of a long step stay, or the curve would cut its corner.
        after = np.searchsorted(rates.sum(axis=0), np.linspace(0, 2, _MOST_ROC_POINTS // 2))
        rates = rates[:, np.unique(np.append(after, np.maximum(after - 1, 0)))]
    return auc, tuple((false, true) for false, true in rates.T.round(4).tolist())


def _bins(levels: np.ndarray, probabilities: np.ndarray | None = None) -> list[np.ndarray]:
    """Masks of neighbouring levels with about equal numbers of rows. Too thin a bin joins its neighbour.

    The levels' probabilities count as much as their rows, or a rare class would have every bin near 0.
    """
    n_rows = len(levels)
    if n_rows < _LEAST_ROWS_A_BIN:
        return []
    counts = np.bincount(levels)
    passed = np.cumsum(counts)
    places = (passed - counts / 2) / n_rows
    if probabilities is not None:
        places = (places + probabilities) / 2
    planned = np.floor(places * min(_MOST_BINS, max(1, n_rows // _ROWS_A_BIN)))
    bins, first, used = [], 0, 0
    for last in np.flatnonzero(np.diff(planned)).tolist():
        if min(passed[last] - used, n_rows - passed[last]) >= _LEAST_ROWS_A_BIN:
            bins.append((levels >= first) & (levels <= last))
            first, used = last + 1, passed[last]
    return [*bins, levels >= first]


def _share_bin(scores: np.ndarray, hits: np.ndarray, weights: np.ndarray) -> Bin:
    predicted, observed = (float(np.average(part, weights=weights)) for part in (scores, hits))
    size = effective_rows(weights)
    low, high = share_interval(observed * size, size)
    return Bin(round(predicted, 4), round(observed, 4), float(weights.sum()), round(low, 4), round(high, 4))
