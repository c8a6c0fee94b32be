"""Turns a tuned tree into a model: named terms, a condition on each edge, and statistics by degree."""

from dataclasses import replace

import numpy as np

from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.learn.fuzzy.tuned.loss import Parts
from glasswood.models.conditions import edge_labels
from glasswood.models.fuzzy.conditions import Is, Vocabulary
from glasswood.models.fuzzy.model import FuzzyModel, bare_tree
from glasswood.models.fuzzy.terms import Slope, span, terms_between
from glasswood.models.results import Training
from glasswood.models.tree import Tree

_CELLS_A_BLOCK = 1 << 20


def fuzzy_model(tree: Tree, parts: Parts, table: Table, sharpness: int, training: Training) -> FuzzyModel:
    edges, terms = _edges(tree, parts, table.schema)
    shape = bare_tree(tree.n_children, edges, tree.stats, tree.value, tree.weight, tree.gain)
    model = FuzzyModel(
        schema=table.schema, training=training, tree=shape, edges=edges, terms=terms, sharpness=sharpness
    )
    stats, weight, means = _counted(model, table)
    spread = weight[1:] * ((means[1:] - means[tree.parent[1:]]) ** 2).sum(axis=1)
    gain = np.bincount(tree.parent[1:], spread, tree.n_nodes).astype(float)
    value = np.where(tree.n_children[:, None] == 0, parts.value, means)
    return replace(model, tree=replace(shape, stats=stats, value=value, weight=weight, gain=gain))


def _edges(tree: Tree, parts: Parts, schema: Schema) -> tuple[tuple[Is | None, ...], Vocabulary]:
    soft = np.flatnonzero(~np.isnan(parts.foot)).tolist()
    slope_at = {node: Slope(float(parts.foot[node]), float(parts.top[node])) for node in soft}
    rises = {
        index: sorted(
            {slope_at[node] for node in soft if tree.column[node] == index}, key=lambda s: (s.foot, s.top)
        )
        for index in sorted(set(tree.column[soft].tolist()))
    }
    terms = {
        index: terms_between(own, dates=schema.columns[index].kind == "date") for index, own in rises.items()
    }
    edges: list[Is | None] = [None]
    for node in np.flatnonzero(tree.n_children).tolist():
        crisp, index = edge_labels(tree, node), int(tree.column[node])
        if node in slope_at:
            own, below = terms[index], rises[index].index(slope_at[node])
            sides = span(own, 0, below), span(own, below + 1, len(own) - 1)
            edges += [Is(index, term, float(side.blank)) for term, side in zip(sides, crisp, strict=True)]
        else:
            edges += map(Is.of, crisp)
    return tuple(edges), terms


def _counted(model: FuzzyModel, table: Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's statistics, weight and mean target, with a row counted by its degree there."""
    crisp, is_classification = model.tree, table.schema.target.is_classification
    weights, centre = table.row_weights, crisp.value[0, 0]
    sums: np.ndarray = np.zeros_like(crisp.stats)
    step = max(256, _CELLS_A_BLOCK // crisp.n_nodes)
    for start in range(0, table.n_rows, step):
        rows = np.arange(start, min(start + step, table.n_rows))
        y = table.targets[rows, None]
        marks = y == np.arange(sums.shape[1]) if is_classification else (y - centre) ** np.arange(3)
        sums += model.node_degrees(table.take(rows)).T @ (marks * weights[rows, None])
    weight = sums.sum(axis=1) if is_classification else sums[:, 0].copy()
    means = sums / np.where(weight > 0, weight, 1.0)[:, None]
    if is_classification:
        return sums, weight, np.where(weight[:, None] > 0, means, crisp.value)
    stats = np.stack((weight, centre + means[:, 1], np.maximum(0.0, means[:, 2] - means[:, 1] ** 2)), axis=1)
    return stats, weight, stats[:, 1:2]
