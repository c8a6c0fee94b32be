"""Seeded folds that keep each class's share, or follow groups or time."""

import numpy as np

from glasswood.data.table import Table

Splits = list[tuple[np.ndarray, np.ndarray]]


def stratified_folds(table: Table, n_folds: int, seed: int) -> Splits:
    """Training and held-out positions. Rows are dealt in order of their target, so each fold sees its range."""
    shuffled = np.random.default_rng(seed).permutation(table.n_rows)
    dealt = shuffled[np.argsort(table.targets[shuffled], kind="stable")]
    fold_of = np.empty(table.n_rows, np.int32)
    fold_of[dealt] = np.arange(table.n_rows) % n_folds
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(n_folds)]
