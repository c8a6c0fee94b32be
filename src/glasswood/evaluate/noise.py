"""How far a mean over rows could move by chance, given their weights and any clusters among them."""

import math
from statistics import NormalDist

import numpy as np

from glasswood.models.intervals import Z_95, share_interval


def effective_rows(weights: np.ndarray) -> float:
    """Kish's number of equal rows that carry as much evidence. The weights' unit does not matter."""
    return float(1 / np.square(weights / weights.sum()).sum())


class Sample:
    """The rows that a score is taken over. A cluster counts as one observation."""

    def __init__(self, weights: np.ndarray, clusters: np.ndarray | None = None) -> None:
        self._shares = weights / weights.sum()
        self._clusters = clusters
        self._size = effective_rows(self._by_cluster(self._shares))
        self._weights = weights

    def mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self._weights))

    def exceeds_noise(self, leads: np.ndarray, rivals: int = 1) -> bool:
        """Whether paired differences are positive at the two-sided 5% level: for hits, McNemar's test.

        Where the leader was picked as the best against so many rivals, the level is divided among them.
        """
        bound = Z_95 if rivals == 1 else -NormalDist().inv_cdf(0.025 / rivals)
        return self.mean(leads) > bound * math.sqrt(self._spread(leads))

    def bounded_interval(self, values: np.ndarray, least: float, most: float) -> tuple[float, float]:
        """Wilson's interval, for the number of rows that would give the observed variance."""
        if least == most:
            return least, most
        scaled = (values - least) / (most - least)
        share = self.mean(scaled)
        size = self._size
        if scaled.min() < scaled.max() and (variance := self._spread(scaled - share)) > 0:
            by_row = self.mean(np.square(scaled - share)) / effective_rows(self._weights)
            size = share * (1 - share) / max(variance, by_row)
        low, high = share_interval(share * size, size)
        return least + low * (most - least), least + high * (most - least)

    def root_interval(self, squares: np.ndarray) -> tuple[float, float]:
        """For the root of a mean square: normal in its logarithm, and no tighter than normal errors allow."""
        mean = self.mean(squares)
        if mean == 0:
            return 0.0, 0.0
        variance = max(self._spread(squares / mean - 1), 2 / effective_rows(self._weights))
        factor = math.exp(Z_95 * math.sqrt(variance) / 2)
        return math.sqrt(mean) / factor, math.sqrt(mean) * factor

    def _by_cluster(self, values: np.ndarray) -> np.ndarray:
        return values if self._clusters is None else np.bincount(self._clusters, values)

    def _spread(self, deviations: np.ndarray) -> float:
        return float(np.square(self._by_cluster(self._shares * deviations)).sum())
