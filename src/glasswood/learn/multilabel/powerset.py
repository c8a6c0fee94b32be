"""Sets of labels as classes, with rare sets pruned (Read, Pfahringer and Holmes, 2008)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.labels.given import distinct_sets, entry_rows
from glasswood.errors import OptionError

_STAND_INS = 2
"""A row with a rare set is learned as up to so many common sets."""


class SetClasses(NamedTuple):
    sets: csr_array
    """Classes by labels."""
    y: np.ndarray
    rows: np.ndarray | None
    """The row behind each item of `y`, where pruning left some out or repeated them."""


def set_classes(labels: csr_array, weights: np.ndarray, min_set: float | None) -> SetClasses:
    """A rare set gives way to the largest common sets inside it. A row whose set holds none is left out."""
    firsts, y = distinct_sets(labels)
    sets, support = labels[firsts], np.bincount(y, weights)
    is_common = support >= (min_set or 0)
    if is_common.all():
        return SetClasses(sets, y, None)
    if not is_common.any():
        raise OptionError(
            f"No set of labels has {min_set:g} rows; the commonest has {support.max():g}. Lower min_set."
        )
    by_row = _stand_ins(sets, support, is_common)[y]
    return SetClasses(sets[is_common], by_row.indices, entry_rows(by_row))


def _stand_ins(sets: csr_array, support: np.ndarray, is_common: np.ndarray) -> csr_array:
    """All sets by the common ones. A common set stands for itself."""
    common = sets[is_common]
    sizes, overlaps = np.diff(common.indptr), (sets @ common.T).tocoo()
    inside = (overlaps.data == sizes[overlaps.col]) & ~is_common[overlaps.row]
    rare, parts = overlaps.row[inside], overlaps.col[inside]
    order = np.lexsort((parts, -support[is_common][parts], -sizes[parts], rare))
    rare, parts = rare[order], parts[order]
    is_best = np.arange(len(rare)) - np.searchsorted(rare, rare) < _STAND_INS
    places = (
        np.append(np.flatnonzero(is_common), rare[is_best]),
        np.append(np.arange(len(sizes)), parts[is_best]),
    )
    return csr_array((np.ones(len(places[0])), places), shape=(len(support), len(sizes)))
