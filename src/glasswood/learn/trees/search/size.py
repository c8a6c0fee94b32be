"""Chooses the default tree's size from the held-out losses of each fold's best trees."""

import numpy as np

from glasswood.learn.trees.search.objective import Objective
from glasswood.learn.trees.sizing import mean_and_error, simplest_near_best
from glasswood.models.results import SizeCurve, SizePoint

LEAVES_ON_A_PAGE = 64
_EVERY_SIZE_UP_TO = 32
_SIZE_STEP = 1.1
_WINDOW = 0.3
"""Neighbouring sizes share their evidence over this width, in natural logarithms of the size."""
# What each doubling of the leaves must save, in standard errors and as shares of a single leaf's loss.
_PRICE_IN_ERRORS = 0.4
_PRICE = 0.005
_PRICE_PAST_A_PAGE = 0.02


def sizes_up_to(most: int) -> np.ndarray:
    sizes = list(range(1, min(most, _EVERY_SIZE_UP_TO) + 1))
    while sizes[-1] < most:
        sizes.append(min(most, round(sizes[-1] * _SIZE_STEP)))
    return np.array(sizes)


def choose_size(
    sizes: np.ndarray, losses: np.ndarray, weights: np.ndarray, objective: Objective, *, prefer_small: bool
) -> tuple[int, SizeCurve]:
    """`losses` has a row for each fold, whose held-out weight is in `weights`, and a column for each size."""
    score, error = objective.as_score(*mean_and_error(losses, weights))
    points = zip(sizes.tolist(), score.tolist(), error.tolist(), strict=True)
    curve = SizeCurve(objective.metric, tuple(SizePoint(*point) for point in points))
    loss = 1 - score if objective.metric == "accuracy" else score
    if objective.costs is not None:
        loss = loss - min(0.0, loss.min())

    # One size's loss is noisy, and the least of many is mostly luck.
    logs = np.log(sizes)
    window = np.exp(-0.5 * ((logs[:, None] - logs) / _WINDOW) ** 2) * np.diff(
        np.log(np.append(0.5, sizes + 0.5))
    )
    window /= window.sum(axis=1, keepdims=True)
    level = window @ loss
    if not prefer_small:
        return int(sizes[simplest_near_best(level, error, 0.0)]), curve
    # Someone who states costs wants them low, so doubt alone is then no reason for a smaller tree.
    doubt = window[level.argmin()] @ error if objective.costs is None else 0.0
    price = _PRICE * loss[0] + _PRICE_IN_ERRORS * doubt
    past_a_page = np.log2(np.maximum(1, sizes / LEAVES_ON_A_PAGE))
    priced = level + price * np.log2(sizes + 1) + max(0.0, _PRICE_PAST_A_PAGE * loss[0] - price) * past_a_page
    chosen = simplest_near_best(priced, error, 0.0)
    # The window blurs a sharp corner, where a smaller tree already does as well.
    as_good = (
        loss <= max(loss[chosen], min(level[chosen], loss[chosen] + 0.25 * error[chosen])) + 1e-9 * loss[0]
    )
    return int(sizes[as_good.argmax()]), curve
