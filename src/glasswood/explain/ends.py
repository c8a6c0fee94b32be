"""Where rows end, in the same terms for a tree (a node) and for a rule list (a rule's position)."""

from typing import NamedTuple

import numpy as np

from glasswood.data.table import Table
from glasswood.models.rule_model import RuleModel
from glasswood.models.tree_model import TreeModel

Explainable = TreeModel | RuleModel


class Ends(NamedTuple):
    """In order of row. A blended row appears once for each end, with shares that sum to 1."""

    row: np.ndarray
    end: np.ndarray
    share: np.ndarray


def ends_of(model: Explainable, table: Table) -> Ends:
    if isinstance(model, RuleModel):
        return Ends(np.arange(table.n_rows), model.first_matches(table), np.ones(table.n_rows))
    row, node, share = model.walker.arrivals(table)
    if share is None:
        return Ends(row, node, np.ones(len(row)))
    order = np.lexsort((node, row))
    return Ends(row[order], node[order], share[order])
