"""Made-up rows that are typical of a table, for comparing a row with. None is a row of the table."""

import numpy as np

from glasswood.data.table import Table

_N_ROWS = 8
_CELLS_SAMPLED = 4_000_000


def typical_rows(table: Table) -> np.ndarray:
    """Rows by columns. Each column runs through the middles of its eighths, in an order of its own."""
    width, random = len(table.schema.columns), np.random.default_rng(0)
    if table.is_sparse:
        return np.zeros((1, width))
    n_sampled = int(np.clip(_CELLS_SAMPLED // width, 100, 2_000))
    sample = table.take(random.permutation(table.n_rows)[:n_sampled]).block(range(width))
    middles = (2 * np.arange(_N_ROWS) + 1) * len(sample) // (2 * _N_ROWS)
    return random.permuted(np.sort(sample, axis=0)[middles], axis=0)
