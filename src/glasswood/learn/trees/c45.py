"""C4.5 (Quinlan, 1993, 1996), matching Weka's J48 node for node."""

from dataclasses import replace
from numbers import Real

import numpy as np

from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.options import Options, Watcher
from glasswood.learn.trees.common import as_model, grow_tree, limited, with_class_weights
from glasswood.learn.trees.grower.choose import J48_TOLERANCE
from glasswood.learn.trees.grower.presort import Presorted, presort
from glasswood.learn.trees.grower.recipe import ENTROPY, Recipe
from glasswood.learn.trees.grower.thresholds import by_column
from glasswood.learn.trees.pessimistic import DEFAULT_CONFIDENCE
from glasswood.learn.trees.pruning import error_based
from glasswood.learn.trees.pruning.reduced_error import grow_and_prune
from glasswood.models.tree import Tree
from glasswood.models.tree_model import TreeModel

C45 = Recipe(ENTROPY, multiway=True, quinlan=True, min_leaf=2.0)

_LEAST_GAP = 1e-5
_CROWDED_SHARE_OF_ROWS = 0.3


def fit(table: Table, options: Options, watcher: Watcher) -> TreeModel:
    recipe, weighted = limited(C45, options), with_class_weights(table, options.class_weight)
    confidence = DEFAULT_CONFIDENCE if options.confidence is None else options.confidence
    if not (isinstance(confidence, Real) and 0 < confidence <= 0.5):
        raise OptionError(
            f"confidence must be above 0 and at most 0.5, not {confidence!r}. Lower prunes more."
        )

    def grow(rows: Table) -> Tree:
        data = presort(rows, options.n_jobs)
        ladders = _Ladders(data)
        return error_based.collapse(
            grow_tree(_as_j48_sees(data, ladders), recipe, options, watcher, ladders.place)
        )

    if options.prune == "reduced-error":
        tree = grow_and_prune(weighted, grow, options.random_state)
    else:
        tree = grow(weighted)
        if options.prune in (None, True):
            tree = error_based.prune(tree, weighted, confidence, options.subtree_raising in (None, True))
    return as_model("c45", table, options, tree)


class _Ladders:
    """Each ordered column's distinct keys, ascending."""

    def __init__(self, data: Presorted) -> None:
        self._bin_key, self._columns = data.layout.bin_key, data.layout.columns
        self.of_sorted = {
            index: np.unique(data.table.column(index)) for index in data.layout.sorted_columns.tolist()
        }

    def __getitem__(self, index: int) -> np.ndarray:
        if index in self.of_sorted:
            return self.of_sorted[index]
        first = self._columns["first_bin"][index]
        return self._bin_key[first : first + self._columns["n_values"][index]]

    def place(self, column: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """C4.5 lowers a threshold from the midpoint to the nearest value in the whole training set."""
        with np.errstate(invalid="ignore"):
            thresholds = np.fmax(low / 2 + high / 2 + np.fmin(J48_TOLERANCE, (high / 2 - low / 2) / 1e3), low)
        thresholds = np.minimum(thresholds, np.nextafter(high, -np.inf))
        for index, own in by_column(column):
            ladder = self[index]
            thresholds[own] = ladder[np.searchsorted(ladder, thresholds[own], side="right") - 1]
        return np.maximum(thresholds, -np.finfo(float).max)


def _as_j48_sees(data: Presorted, ladders: _Ladders) -> Presorted:
    columns, keys = data.layout.columns.copy(), [data.layout.bin_key]
    crowded = columns["unordered"] & (columns["n_values"] >= _CROWDED_SHARE_OF_ROWS * data.rows.weight.sum())
    columns["crowded"] = crowded & ~crowded.all()
    n_keys = len(keys[0])
    for index in np.flatnonzero(~columns["unordered"] & (columns["n_values"] > 1)).tolist():
        ladder = ladders[index]
        n_close = np.count_nonzero(ladder[:-1] + _LEAST_GAP >= ladder[1:])
        # J48 makes no cut between close values. Where most are close, that would make the column useless.
        if 0 < 2 * n_close < np.count_nonzero(~np.isnan(ladder)) - 1:
            columns["tolerance"][index], columns["first_key"][index] = _LEAST_GAP, n_keys
            keys.append(ladder)
            n_keys += len(ladder)
    return replace(data, layout=data.layout._replace(columns=columns, bin_key=np.concatenate(keys)))
