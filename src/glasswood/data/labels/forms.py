"""Predicted sets of labels, in the form that the training labels had."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.categories import text_of
from glasswood.data.labels.tags import separators_for
from glasswood.data.schema import Label, Target


def as_lists(sets: csr_array, names: Sequence[Label]) -> list[list[Label]]:
    members = [names[place] for place in sets.indices.tolist()]
    return [members[start:stop] for start, stop in pairwise(sets.indptr.tolist())]


def separator_of(target: Target) -> str:
    """What stands between labels in a text: the training data's own mark, or one that no label holds."""
    return separators_for(target)[0]


def as_texts(sets: csr_array, target: Target, groups: Sequence[str] = ()) -> list[str]:
    """Each set as `prediction` holds it: in the order of the labels, and empty for no label."""
    names: Any = [*map(text_of, target.classes), *groups]
    lists: Any = as_lists(sets, names)
    return list(map(separator_of(target).join, lists))


def as_given(sets: csr_array, target: Target, groups: Sequence[str] = ()) -> Any:
    """`sets` has a column for each label, then one for each of `groups`."""
    if target.form == "lists":
        return as_lists(sets, (*target.classes, *groups))
    if target.form == "text":
        return np.array(as_texts(sets, target, groups), object)
    if target.form == "columns":
        import polars as pl

        names = [*map(text_of, target.classes), *groups]
        return pl.from_numpy(sets.astype(np.int8).toarray(), names, orient="row")
    return sets if target.form == "sparse" else sets.toarray()
