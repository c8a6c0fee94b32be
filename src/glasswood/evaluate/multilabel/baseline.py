"""The best that can be done by giving every row the same labels."""

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.labels.given import label_matrix

_MOST_LABELS = 100
"""Among thousands of equally rare labels the best guess is all of them, which no one would make."""


def best_for_f1(prior: np.ndarray) -> np.ndarray:
    """The commonest labels, as many as give the highest micro F1 on rows with this prior."""
    commonest = np.argsort(-prior, kind="stable")[:_MOST_LABELS]
    f1 = np.cumsum(prior[commonest]) / (np.arange(len(commonest)) + 1 + prior.sum())
    return commonest[: f1.argmax() + 1]


def best_for_hamming(prior: np.ndarray) -> np.ndarray:
    return np.flatnonzero(prior > 0.5)


def for_every_row(labels: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return label_matrix(np.repeat(np.arange(shape[0]), len(labels)), np.tile(labels, shape[0]), shape)
