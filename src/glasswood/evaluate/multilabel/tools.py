"""Folds and dependence for labels in any form, without a model."""

from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.labels import given_labels
from glasswood.data.origin import Origin
from glasswood.errors import OptionError
from glasswood.evaluate.folds import Splits, splits_of
from glasswood.evaluate.multilabel.dependence import beyond_chance, label_pairs


def label_folds(labels: Any, folds: int = 5, seed: int = 0) -> Splits:
    """Training and held-out positions that share out every label evenly. scikit-learn takes them as `cv`.

    >>> [held.size for _, held in label_folds([["a"], ["a", "b"], ["b"], []], folds=2)]
    [2, 2]
    """
    from glasswood.evaluate.multilabel.stratify import stratify

    matrix = given_labels(labels, Origin()).matrix
    if not isinstance(folds, Integral | int) or not 2 <= folds <= matrix.shape[0]:
        raise OptionError(
            f"folds cannot be {folds!r}. Give from 2 to the number of rows, {matrix.shape[0]:,}."
        )
    return splits_of(stratify(matrix, np.full(folds, 1 / folds), seed), folds)


def label_dependence(labels: Any) -> pl.DataFrame:
    """A row for each pair of labels, the most telling first. docs/multilabel.md describes the columns.

    >>> label_dependence([["a", "b"], ["a", "b"], ["c"], []])["first", "second", "phi"].row(0)
    ('a', 'b', 1.0)
    """
    given = given_labels(labels, Origin())
    matrix, names = given.matrix[~given.unknown], pl.Series(list(given.names))
    pairs = label_pairs(matrix, np.ones(matrix.shape[0]))
    return pl.DataFrame(
        {
            "first": names.gather(pairs.first),
            "second": names.gather(pairs.second),
            "phi": pairs.phi,
            "bits": pairs.information / np.log(2),
            "together": np.rint(pairs.together * matrix.shape[0]).astype(np.int64),
            "expected": pairs.expected * matrix.shape[0],
            "beyond_chance": beyond_chance(pairs),
        }
    )
