"""Bins for continuous features."""

import math

import numpy as np

from glasswood.models.agents.states import Axis

_STATES_AIMED_AT = 256
_FEWEST, _MOST = 4, 16
_BINS_TO_SPARE = 12
_LEAST_SHARE_SEEN = 0.1
"""A range that random play covers less of is a mere formality."""


def default_bins(n_continuous: int) -> int:
    """An even number, which puts a cut at the median."""
    return min(_MOST, max(_FEWEST, 2 * round(_STATES_AIMED_AT ** (1 / max(1, n_continuous)) / 2)))


def axis_within(low: float, high: float, sample: np.ndarray, bins: int) -> Axis:
    """Random play sees only part of a declared range. With bins to spare, they are spread over all of it."""
    is_telling = bins >= _BINS_TO_SPARE and 0 < _LEAST_SHARE_SEEN * (high - low) <= np.ptp(sample)
    return binned_axis(np.linspace(low, high, 2 * bins + 1) if is_telling else sample, bins)


def binned_axis(sample: np.ndarray, bins: int) -> Axis:
    """Bins with about equal shares of the sample, cut at round numbers."""
    sample = sample[np.isfinite(sample)]
    distinct = np.unique(sample)
    if len(distinct) < 2:
        return Axis(2, cuts=(float(distinct[0]) if len(distinct) else 0.0,))
    if len(distinct) <= bins:
        cuts = distinct[:-1] / 2 + distinct[1:] / 2
    else:
        cuts = np.unique(np.quantile(sample, np.arange(1, bins) / bins))
    gap = np.diff(np.unique([distinct[0], *cuts, distinct[-1]])).min()
    decimals = -math.floor(math.log10(gap / 2))
    rounded = sorted({round(cut, decimals) + 0.0 for cut in cuts.tolist()})
    return Axis(len(rounded) + 1, cuts=tuple(rounded))
