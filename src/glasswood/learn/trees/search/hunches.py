"""Finds columns that matter only together, as in XOR, where neither has any gain alone."""

import math

import numpy as np

from glasswood.data.table import Table

_MOST_CELLS = 400_000
_MOST_COLUMNS = 500
_MOST_CLASSES = 3


def interacting_columns(table: Table) -> tuple[int, int]:
    """Columns whose halves, multiplied in pairs, predict the target beyond chance and better than alone."""
    columns = table.schema.columns
    if not 2 <= len(columns) <= _MOST_COLUMNS:
        return -1, -1
    if table.n_rows * len(columns) > _MOST_CELLS:
        table = table.take(
            np.random.default_rng(0).choice(table.n_rows, _MOST_CELLS // len(columns), replace=False)
        )
    weights, keys = table.row_weights, table.block(range(len(columns)))
    keys[~np.isfinite(keys)] = 0.0
    shares = weights / weights.sum()
    # The order of category codes means nothing, so odd against even is a second way to halve them.
    many = [
        index for index, column in enumerate(columns) if column.is_unordered and len(column.categories) > 2
    ]
    halves = _standardised(np.hstack((keys > np.einsum("i,ij", shares, keys), keys[:, many] % 2)), shares)
    owner = np.array([*range(len(columns)), *many])
    if table.schema.target.is_classification:
        largest = np.argsort(-np.bincount(table.targets, weights), kind="stable")
        targets = table.targets[:, None] == largest[: 1 if len(largest) == 2 else _MOST_CLASSES]
    else:
        targets = table.targets[:, None]
    strength = np.zeros(len(owner))
    for target in _standardised(targets, shares).T:
        weighted = halves * (weights * target / math.sqrt(weights.sum()))[:, None]
        # Not a matrix product, whose library would start threads of its own.
        together, alone = np.abs(np.einsum("ij,ik", weighted, halves)), np.abs(weighted.sum(axis=0))
        by_chance = math.sqrt(4 * math.log(len(owner))) + 1.5
        hidden = (
            (together > by_chance)
            & (together > 2 * np.maximum.outer(alone, alone))
            & (owner[:, None] != owner)
        )
        strength = np.maximum(strength, (together * hidden).max(axis=1))
    best = np.argsort(-strength.round(6), kind="stable")[:2]
    first, second = np.where(strength[best] > 0, owner[best], -1).tolist()
    return first, second


def _standardised(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    centred = values - np.einsum("i,ij", shares, values)
    spread = np.sqrt(np.einsum("i,ij,ij->j", shares, centred, centred))
    return centred / np.where(spread > 1e-9 * np.abs(values[0]), spread, np.inf)
