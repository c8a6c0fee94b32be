"""Whether values along a line have a valley: a stretch much emptier than a stretch on each side of it.

One hump has none, whatever its skew or tails. Two tests look for one, and each counts its weaker side.

- Counting: the log-likelihood ratio of the rows in a valley and in a peak against a shallow dip, less a
  charge for the number of stretches that could have been chosen. It sees valleys among any number of humps.
- Moments: where density only falls away from a point, the mean distance from that point is at most √3
  standard deviations. A hump beyond a valley is farther. This needs fewer rows, but sees one hump a side.
"""

import math
from typing import NamedTuple

import numpy as np

from glasswood.jit import inlined, kernel, subroutine

_FEWEST_IN_A_PEAK = 5
_LEAST_SHARE_IN_A_PEAK = 0.003
_HARMLESS_DEPTH = 1.5
"""Evidence counts only for a valley deeper than this."""
_MOST_KNOTS = 600
_MOST_SCALES = 10
_HARMLESS_DISTANCE = 1.85
"""A little over √3."""
_ERROR_OF_A_LOG_DISTANCE = 0.73
"""For one row of an even density."""
_FEWEST_IN_A_HUMP = 8
_WEIGHT_OF_MOMENTS = 2.0
"""At this, noise gets about as much evidence from one test as from the other."""
_BEYOND_DOUBT = 20


class Valley(NamedTuple):
    evidence: float
    depth: float
    """How many times denser the lower of its two peaks is; 0 if moments found it."""
    place: float
    line: int


def best_valley(lines: np.ndarray) -> Valley:
    """The valley with most evidence along any row of `lines`. NaNs are passed over."""
    ordered = np.sort(lines, axis=1)
    best, peaks = np.zeros(4), np.empty((2, _MOST_KNOTS + 1, _MOST_SCALES))
    _scan(ordered, np.count_nonzero(ordered == ordered, axis=1), peaks, best)
    evidence, depth, place, line = best.tolist()
    return Valley(evidence, depth, place, int(line))


@kernel
def _scan(lines: np.ndarray, lengths: np.ndarray, peaks: np.ndarray, best: np.ndarray) -> None:
    for line in range(len(lines)):
        if lengths[line] < 2 * _FEWEST_IN_A_PEAK + 2:
            continue
        stride = (lengths[line] + _MOST_KNOTS - 1) // _MOST_KNOTS
        knots = lines[line, : lengths[line] : stride]
        least = math.ceil(max(_FEWEST_IN_A_PEAK, _LEAST_SHARE_IN_A_PEAK * lengths[line]) / stride)
        _narrowest(knots, least, peaks[0])
        _narrowest(knots[::-1], least, peaks[1])
        span = 1
        while span < len(knots) // 2:
            for low in range(least, len(knots) - least - span, max(1, span // 4)):
                width, above = knots[low + span] - knots[low], len(knots) - 1 - low - span
                left, left_depth = _evidence(peaks[0, low], least, low, span, width, stride, best[0])
                if left <= best[0]:
                    continue
                right, right_depth = _evidence(peaks[1, above], least, above, span, width, stride, best[0])
                evidence = min(left, right) - math.log(1 + min(low, above) / (4 * span))
                if evidence > best[0]:
                    best[0], best[1] = evidence, min(left_depth, right_depth)
                    best[2], best[3] = knots[low] + width / 2, line
            span *= 2
    for line in range(len(lines) * (best[0] < _BEYOND_DOUBT)):
        evidence, place = _by_moments(lines[line, : lengths[line]])
        if evidence > best[0]:
            best[0], best[1], best[2], best[3] = evidence, 0.0, place, line


@subroutine
def _by_moments(values: np.ndarray) -> tuple[float, float]:
    """The best evidence that values on both sides keep their distance from a place, and the place."""
    count = len(values)
    origin = values[count // 2] if count else 0.0
    least = max(_FEWEST_IN_A_HUMP, int(2 * _LEAST_SHARE_IN_A_PEAK * count))
    total = squares = low_total = low_squares = best = best_place = 0.0
    for value in values:
        total, squares = total + (value - origin), squares + (value - origin) ** 2
    for below in range(1, count - least + 1):
        value = values[below - 1] - origin
        low_total, low_squares = low_total + value, low_squares + value**2
        place = (value + values[below] - origin) / 2
        low, high = (below, low_total, low_squares), (count - below, total - low_total, squares - low_squares)
        # The smaller side nearly always fails, which spares the other's logarithm.
        few, many = (low, high) if 2 * below < count else (high, low)
        evidence = _remoteness(place, *few)
        if below >= least and evidence > best:
            other = _remoteness(place, *many)
            if other > best:
                best, best_place = (evidence if evidence < other else other), place + origin
    return best, best_place


@inlined
def _remoteness(place: float, count: int, total: float, squares: float) -> float:
    distance, variance = (total - count * place) ** 2, count * squares - total**2
    if not distance > _HARMLESS_DISTANCE**2 * variance > 0:
        return 0.0
    excess = math.log(distance / variance / _HARMLESS_DISTANCE**2) / 2
    # A few values can lie close together by chance far more often than the normal approximation has it.
    return _WEIGHT_OF_MOMENTS * (count - 4) * min((excess / _ERROR_OF_A_LOG_DISTANCE) ** 2 / 2, 0.4 * excess)


@subroutine
def _narrowest(knots: np.ndarray, least: int, widths: np.ndarray) -> None:
    """Up to each knot, the narrowest stretch of `least` steps, of twice as many, and so on."""
    for scale in range(widths.shape[1]):
        span, narrowest = least << scale, np.inf
        for knot in range(len(knots)):
            if knot >= span:
                narrowest = min(narrowest, abs(knots[knot] - knots[knot - span]))
            widths[knot, scale] = narrowest


@subroutine
def _evidence(
    peaks: np.ndarray, least: int, room: int, span: int, width: float, stride: int, to_beat: float
) -> tuple[float, float]:
    """The evidence and depth of a valley of `span` steps against the best peak on one side."""
    best, best_depth, width = 0.0, 0.0, width / _HARMLESS_DEPTH
    for scale in range(len(peaks)):
        count = least << scale
        if count > room:
            break
        peak = peaks[scale] + 1e-12 * width
        # A bound on the ratio, which spares most of the logarithms.
        if (count * width - span * peak) * stride > to_beat * peak:
            even = (count + span) / (peak + width)
            ratio = count * math.log(count / peak / even) + span * math.log(span / width / even)
            evidence = stride * ratio - math.log(room / count)
            if evidence > best:
                best, best_depth = evidence, _HARMLESS_DEPTH * count * width / (span * peak)
    return best, best_depth
