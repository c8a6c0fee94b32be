"""95% intervals for a share and for a mean."""

import math

Z_95 = 1.959963984540054


def share_interval(hits: float, total: float) -> tuple[float, float]:
    """Wilson's interval, which stays honest for few rows and for shares near 0 or 1."""
    if total <= 0:
        return 0.0, 1.0
    centre = (hits + Z_95**2 / 2) / (total + Z_95**2)
    reach = Z_95 * math.sqrt(max(0.0, hits * (total - hits)) / total + Z_95**2 / 4) / (total + Z_95**2)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def mean_interval(mean: float, variance: float, total: float) -> tuple[float, float]:
    """The normal interval, where `variance` divides by the count. One row or less gives no bounds."""
    reach = Z_95 * math.sqrt(variance / (total - 1)) if total > 1 else math.inf
    return mean - reach, mean + reach
