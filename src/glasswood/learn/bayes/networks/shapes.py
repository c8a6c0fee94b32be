"""The graph that was asked for, or the one of two that predicts the target better."""

from dataclasses import replace

import numpy as np

from glasswood.learn.bayes.networks.cases import Cases
from glasswood.learn.bayes.networks.climbing import Constraints
from glasswood.learn.bayes.networks.parameters import Estimation, Fitted, is_too_large
from glasswood.learn.bayes.networks.structure import Search
from glasswood.models.networks.graph import Graph, graph_of, with_ancestors
from glasswood.models.networks.inference import posterior
from glasswood.models.networks.network import UNKNOWN

_FOLDS = 5


def under_target(constraints: Constraints, cases: Cases, target: int) -> Constraints:
    """The target becomes a parent of each column before it, where the user's edges allow that."""
    graph = graph_of(len(cases.sizes), constraints.required)
    above = with_ancestors(graph, [target])
    children = (at for at in range(target) if cases.sizes[at] > 1 and at not in above)
    edges = {(target, child) for child in children if len(graph[child]) < constraints.max_parents}
    return replace(constraints, required=constraints.required | (edges - constraints.forbidden))


def fitted_as_required(cases: Cases, search: Search, restarts: int) -> Fitted:
    estimation = Estimation(cases, graph_of(len(cases.sizes), search.constraints.required))
    return estimation.fit_with_restarts(restarts, search.random) if cases.hidden else estimation.fit()


def better_predictor(free: Fitted, target: int, search: Search, alpha: float) -> Fitted:
    """The augmented network if its held-out log-loss on the target is lower by more than a standard error.

    BIC judges a picture of all the columns, and with few rows it drops edges that a classifier needs.
    """
    cases, constraints = free.cases, under_target(search.constraints, free.cases, target)
    if constraints.allow(free.graph) or is_too_large(
        graph_of(len(cases.sizes), constraints.required), cases.sizes
    ):
        return free
    augmented = Search(constraints, search.random).learn(cases)
    draws = cases.draws[:, None]
    held = search.random.multinomial(cases.draws, [1 / _FOLDS] * _FOLDS) / draws * cases.weights[:, None]
    gains = _held_out(cases, augmented.graph, held, target, alpha) - _held_out(
        cases, free.graph, held, target, alpha
    )
    mean = np.average(gains, weights=held)
    error = np.sqrt(np.average((gains - mean) ** 2, weights=held) / cases.total)
    return augmented if mean > error + 1e-9 else free


def _held_out(cases: Cases, graph: Graph, held: np.ndarray, target: int, alpha: float) -> np.ndarray:
    """Rows by folds: the log-probability of the true class, under tables counted from the other folds."""
    estimation, scores = Estimation(cases, graph, max(alpha, 0.01)), np.zeros(held.shape)
    for fold, weights in enumerate(held.T):
        rest = Cases(cases.codes, (cases.weights - weights).clip(0), cases.sizes)
        rows = np.flatnonzero(weights)
        codes = cases.codes[rows]
        codes[:, target] = UNKNOWN
        shares = posterior(graph, cases.sizes, estimation.from_counts(rest.counts(graph)), codes, target)
        scores[rows, fold] = np.log(shares[np.arange(len(rows)), cases.codes[rows, target]].clip(1e-12))
    return scores
