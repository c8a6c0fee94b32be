"""How much of a tree would survive another draw of the data."""

from collections.abc import Callable

import numpy as np

from glasswood.data.table import Table
from glasswood.evaluate.folds import Folding
from glasswood.models.results import Stability
from glasswood.models.tree import Tree
from glasswood.models.tree_model import TreeModel

_CLOSE_IN_DEVIATIONS = 0.1


def stability(
    fit: Callable[[Table], TreeModel], model: TreeModel, table: Table, folding: Folding, resamples: int = 20
) -> Stability:
    """Refit on random halves of the rows, or of the groups, and compare each result with the model.

    A half varies about the whole as much as a bootstrap sample does, at half the work and with no row twice.
    """
    generator = np.random.default_rng(folding.seed)
    clusters = folding.clusters(table)
    units = np.arange(table.n_rows) if clusters is None else clusters
    n_units = int(units.max()) + 1
    decisions = model.decisions(table)
    tolerance = 0.0
    if not table.schema.target.is_classification and (unit := np.abs(table.targets).max()):
        tolerance = _CLOSE_IN_DEVIATIONS * unit * np.std(table.targets / unit)
    agreements = []
    for _ in range(resamples):
        drawn = generator.permutation(n_units) < (n_units + 1) // 2
        other = fit(table.take(np.flatnonzero(drawn[units])))
        same_root = other.tree.column[0] == model.tree.column[0]
        same_top = same_root and _second_columns(other.tree) == _second_columns(model.tree)
        close = np.abs(other.decisions(table) - decisions) <= tolerance
        agreements.append((same_root, same_top, np.average(close, weights=table.weights)))
    return Stability(resamples, *np.mean(agreements, axis=0).tolist())


def _second_columns(tree: Tree) -> list[int]:
    return sorted(int(tree.column[child]) for child in tree.children(0) if tree.n_children[child])
