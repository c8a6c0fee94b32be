"""C4.5's pessimistic estimate of a leaf's errors: the upper end of a confidence interval."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from glasswood.jit import kernel, subroutine

DEFAULT_CONFIDENCE = 0.25


def deviate(confidence: float) -> float:
    return NormalDist().inv_cdf(1 - confidence)


def estimated_errors(weight: Any, errors: Any, confidence: float = DEFAULT_CONFIDENCE) -> Any:
    """The estimate for a leaf of this weight with so many training errors, or for arrays of them."""
    weights, wrong = (np.array(part, float) for part in np.broadcast_arrays(weight, errors))
    _estimate_each(weights.reshape(-1), wrong.reshape(-1), float(confidence), deviate(confidence))
    return wrong[()]


@kernel
def _estimate_each(weights: np.ndarray, errors: np.ndarray, confidence: float, z: float) -> None:
    for item in range(len(errors)):
        errors[item] = estimate(weights[item], errors[item], confidence, z)


@subroutine
def estimate(weight: float, errors: float, confidence: float, z: float) -> float:
    if weight < 1e-6:
        return 0.0
    at_least_one = max(errors, 1.0)
    if at_least_one + 0.5 >= weight:
        upper = max(weight, at_least_one)
    else:
        rate, spread = (at_least_one + 0.5) / weight, z * z / weight
        root = math.sqrt(rate * (1 - rate) / weight + spread / (4 * weight))
        upper = weight * (rate + spread / 2 + z * root) / (1 + spread)
    if errors >= 1:
        return upper
    faultless = weight * (1 - confidence ** (1 / weight))
    return faultless + errors * (upper - faultless)
