"""Random numbers inside kernels: SplitMix64, whose state is one word."""

import math

import numpy as np

from glasswood.jit import Int, inlined

FIXED, NORMAL, UNIFORM, EITHER = range(4)
"""How a reward varies around its mean."""

LEARNING, BINNING, CHECKING, CHOOSING, CONFIRMING, MEASURING, EVALUATING = range(7)
"""Each use of a seed has its own stream, so that no episode is both learned from and measured."""


def stream(seed: int, use: int) -> np.ndarray:
    return np.random.SeedSequence([seed, use]).generate_state(1, np.uint64)


@inlined
def word(random: np.ndarray) -> np.uint64:
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = (random[0] ^ (random[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inlined
def uniform(random: np.ndarray) -> float:
    return float(np.int64(word(random) >> np.uint64(11))) * 2.0**-53


@inlined
def below(random: np.ndarray, count: Int) -> int:
    return int(uniform(random) * count)


@inlined
def deviation(random: np.ndarray, kind: Int) -> float:
    """A draw with mean 0: standard normal, uniform from -1 to 1, or one of those two ends."""
    drawn = uniform(random)
    if kind == NORMAL:
        return math.sqrt(-2 * math.log(1 - drawn)) * math.cos(2 * math.pi * uniform(random))
    if kind == UNIFORM:
        return 2 * drawn - 1
    return 1.0 if drawn < 0.5 else -1.0
