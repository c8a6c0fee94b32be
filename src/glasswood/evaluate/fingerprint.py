"""Recognising the table that a model was trained on, by a short checksum."""

import numpy as np

from glasswood.data.labels.given import set_hashes
from glasswood.data.table import Table
from glasswood.models.model import Model

_MIXER = np.uint64(0x9E37_79B9_7F4A_7C15)
_COLUMNS_CHECKED = 4


def mix_into(hashes: np.ndarray, keys: np.ndarray) -> None:
    """Stir one more column into each row's 64-bit hash. Both zeros are alike, as are all blanks."""
    keys = keys + 0.0
    keys[np.isnan(keys)] = np.nan
    hashes ^= keys.view(np.uint64)
    for _ in range(2):
        hashes ^= hashes >> np.uint64(32)
        hashes *= _MIXER


def fingerprint(model: Model, table: Table) -> str:
    """The same for any order of the rows. It covers the target and a few columns that the model uses."""
    return fingerprint_of_sum(hash_sum(model, table))


def fingerprint_of_sum(total: int) -> str:
    """The parts of a table may be summed apart."""
    return f"{total % 2**64 >> 32:08x}"


def checked_columns(model: Model) -> list[int]:
    return model.used_columns[:_COLUMNS_CHECKED]


def hash_sum(model: Model, table: Table) -> int:
    table, hashes = model.encode(table), np.full(table.n_rows, _MIXER)
    # 52 bits of each set's hash are exact as a float.
    targets = table.targets if table.labels is None else set_hashes(table.labels) >> np.uint64(12)
    for keys in (targets, *map(table.column, checked_columns(model))):
        mix_into(hashes, keys)
    return int(hashes.sum())


def is_training_table(model: Model, table: Table) -> bool:
    return model.training.fingerprint is not None and model.training.fingerprint == fingerprint(model, table)
