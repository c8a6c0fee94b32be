"""Which documents to hold out. Near-copies stay together, or the scores on them would flatter the model."""

import math

import numpy as np
from scipy.sparse import csr_array

FEWEST_DOCUMENTS = 20
"""With fewer, nothing is held out."""

_FOLDS = 5
_LARGEST_FOLD = 10_000
_RARE = 0.01
"""The share of the documents that a feature may be in, and still mark near-copies."""


def held_out_folds(features: csr_array, enough: int, seed: int) -> list[np.ndarray]:
    """Disjoint sets of rows: a fifth each, and only as many as make `enough` rows.

    A document goes where its rare feature of least random rank goes. Two documents share that feature about
    as often as they share rare features (Broder's min-hash).
    """
    n_rows, n_features = features.shape
    if n_rows < FEWEST_DOCUMENTS:
        return []
    random, n_folds = np.random.default_rng(seed), max(_FOLDS, math.ceil(n_rows / _LARGEST_FOLD))
    frequencies = np.bincount(features.indices, minlength=n_features)
    is_mark = (frequencies > 1) & (frequencies <= max(2, _RARE * n_rows))
    ranks = np.where(is_mark, random.permutation(n_features), n_features).astype(np.int32)
    marks, has_features = np.full(n_rows, n_features), np.diff(features.indptr) > 0
    marks[has_features] = np.minimum.reduceat(ranks[features.indices], features.indptr[:-1][has_features])
    kinds = np.unique(
        np.where(marks < n_features, marks, n_features + np.arange(n_rows)), return_inverse=True
    )[1]
    folds = random.permutation(kinds.max() + 1)[kinds] % n_folds
    return [
        np.flatnonzero(folds == fold) for fold in range(min(n_folds, math.ceil(enough * n_folds / n_rows)))
    ]
