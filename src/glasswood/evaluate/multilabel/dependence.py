"""Which labels go together, and which exclude each other."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.labels.given import distinct_sets
from glasswood.data.table import Table
from glasswood.evaluate.noise import effective_rows
from glasswood.models.multilabel.hierarchy import Hierarchy
from glasswood.models.results import LabelFacts, LabelLink

_MOST_PAIRED_WITH_ALL = 1000
"""Rarer labels are paired only with those that they occur with: two rare labels seldom meet by chance."""
_LINKS_RECORDED = 15
_LABELS_IN_THE_GRID = 16


@dataclass(frozen=True, eq=False)
class Pairs:
    """The arrays have an item for each pair of labels, the most telling first."""

    n_rows: float
    first: np.ndarray
    second: np.ndarray
    together: np.ndarray
    expected: np.ndarray
    """The share of the rows that carry both, and that would if the two were independent."""
    phi: np.ndarray
    """Their correlation, from -1 to 1."""
    information: np.ndarray
    """Their mutual information, in nats."""

    def exceed_chance(self, level: float) -> np.ndarray:
        """The G-test. Unlike chi-squared, it is not swayed by one meeting of two rare labels."""
        return 2 * self.n_rows * self.information > NormalDist().inv_cdf(level / 2) ** 2


def label_pairs(labels: csr_array, weights: np.ndarray) -> Pairs:
    shares = weights / weights.sum()
    prior = shares @ labels
    joint = csr_array(labels.T @ (labels * shares[:, None]))
    common = np.sort(np.argsort(-prior, kind="stable")[:_MOST_PAIRED_WITH_ALL])
    met, width = joint.tocoo(), np.int64(len(prior))
    above, below = np.triu_indices(len(common), 1)
    cells = np.union1d(common[above] * width + common[below], (met.row * width + met.col)[met.row < met.col])
    first, second = np.divmod(cells, width)
    varies = (prior > 0) & (np.bincount(labels.indices, minlength=width) < len(weights))
    first, second = (side[varies[first] & varies[second]] for side in (first, second))
    a, b, both = prior[first], prior[second], joint[first, second] if len(first) else np.empty(0)
    seen = np.array([both, a - both, b - both, 1 - a - b + both]).clip(1e-300)
    chance = np.array([a * b, a * (1 - b), (1 - a) * b, (1 - a) * (1 - b)]).clip(1e-300)
    information = (seen * np.log(seen / chance)).sum(axis=0).clip(0)
    phi = ((both - a * b) / np.sqrt(chance[0] * chance[3])).clip(-1, 1)
    order = np.argsort(-information.round(12), kind="stable")
    columns = (first, second, both, a * b, phi, information)
    return Pairs(effective_rows(weights), *(column[order] for column in columns))


def beyond_chance(pairs: Pairs) -> np.ndarray:
    """A mask that, with 95% confidence, holds no independent pair at all (Bonferroni)."""
    return pairs.exceed_chance(0.05 / max(1, len(pairs.phi)))


def label_facts(table: Table) -> LabelFacts:
    labels, weights, target = table.label_sets, table.row_weights, table.schema.target
    pairs, sizes = label_pairs(labels, weights), np.diff(labels.indptr)
    is_sure = beyond_chance(pairs)
    # That a child goes with its parent is no news.
    is_news = is_sure.copy()
    if is_sure.any() and (hierarchy := Hierarchy(target.classes, target.links)).binds_labels:
        first, second = pairs.first[is_sure], pairs.second[is_sure]
        is_news[is_sure] = hierarchy.lineage[first, second] + hierarchy.lineage[second, first] == 0
    links = [
        LabelLink(
            target.classes[pairs.first[at]],
            target.classes[pairs.second[at]],
            *(float(f"{column[at]:.4g}") for column in (pairs.phi, pairs.together, pairs.expected)),
        )
        for sign in (1, -1)
        for at in np.flatnonzero(is_news & (sign * pairs.phi > 0))[:_LINKS_RECORDED]
    ]
    shown = np.argsort(-(weights @ labels), kind="stable")[:_LABELS_IN_THE_GRID]
    return LabelFacts(
        cardinality=float(np.average(sizes, weights=weights)),
        n_sets=len(distinct_sets(labels)[0]),
        n_unlabelled=int((sizes == 0).sum()),
        n_dependent=int(is_sure.sum()),
        links=tuple(sorted(links, key=lambda link: -abs(link.phi))),
        commonest=tuple(target.classes[at] for at in shown),
        correlations=_grid(pairs, shown, labels.shape[1]),
    )


def _grid(pairs: Pairs, shown: np.ndarray, n_labels: int) -> tuple[tuple[float, ...], ...]:
    place = np.full(n_labels, -1)
    place[shown] = np.arange(len(shown))
    first, second, grid = place[pairs.first], place[pairs.second], np.eye(len(shown))
    kept = (first >= 0) & (second >= 0)
    grid[first[kept], second[kept]] = grid[second[kept], first[kept]] = pairs.phi[kept].round(2) + 0.0
    return tuple(map(tuple, grid.tolist()))
