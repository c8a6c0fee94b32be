"""scikit-learn's k-means, made repeatable and able to take blanks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from glasswood.models.clusters.space import means_by, nearest

_FILLING_ROUNDS = 6
_ROWS_A_ROUGH_CENTRE, _ROUGH_ROUNDS = 120, 8
_controller = cache(ThreadpoolController)


@contextmanager
def repeatably() -> Iterator[None]:
    """The solver's sums depend on how many threads share them. It need not warn of repeated rows."""
    with _controller().limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def solved(points: np.ndarray, start: int | np.ndarray, seed: int = 0, most_rounds: int = 300) -> KMeans:
    """One run, from the given centres or from so many by k-means++."""
    count, init = (len(start), start) if isinstance(start, np.ndarray) else (start, "k-means++")
    solver = KMeans(min(count, len(points)), init=init, n_init=1, max_iter=most_rounds, random_state=seed)
    with _controller().limit(limits=1, user_api="openmp"), config_context(skip_parameter_validation=True):
        return solver.fit(points)


def rough_labels(points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """From one short run on a few of the points."""
    few = points[:: len(points) // (_ROWS_A_ROUGH_CENTRE * count) + 1]
    centres = solved(few, count, int(random.integers(2**31)), _ROUGH_ROUNDS).cluster_centers_
    return nearest(points, centres)[0]


def completed(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each blank takes the mean of the rows with the same label."""
    blank = np.isnan(points)
    return (
        np.where(blank, means_by(labels, points, labels.max() + 1)[labels], points) if blank.any() else points
    )


def filled(points: np.ndarray, n_centres: int, seed: int) -> np.ndarray:
    """Each blank takes its nearest centre's value, as in k-POD (Chi, Chi and Baraniuk, 2016).

    The column's mean would put such rows between the clusters, where they would form a false one.
    """
    if not np.isnan(points).any():
        return points
    start = completed(points, np.zeros(len(points), np.int64))
    centres = solved(start, n_centres, seed, _FILLING_ROUNDS).cluster_centers_
    for _ in range(_FILLING_ROUNDS):
        labels = nearest(points, centres)[0]
        centres = means_by(labels, points, len(centres))
    return completed(points, labels)
