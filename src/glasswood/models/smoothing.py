"""Pulls what each node predicts toward its parent, the more the fewer rows it has."""

import numpy as np

from glasswood.jit import kernel


def smoothed(value: np.ndarray, weight: np.ndarray, parent: np.ndarray, strength: float) -> np.ndarray:
    """Each node's value as if `strength` more rows had brought its parent's. Parents must come first."""
    value = np.array(value, order="C")
    _smooth(value, weight, np.ascontiguousarray(parent), float(strength))
    return value


@kernel
def _smooth(value: np.ndarray, weight: np.ndarray, parent: np.ndarray, strength: float) -> None:
    for node in range(1, len(value)):
        if parent[node] >= 0:
            pull = strength / (weight[node] + strength) if weight[node] > 0 else 1.0
            for slot in range(value.shape[1]):
                value[node, slot] += pull * (value[parent[node], slot] - value[node, slot])
