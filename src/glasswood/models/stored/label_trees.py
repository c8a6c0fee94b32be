"""The multi-label tree and forest in the file. A node lists only the labels that its rows carry."""

from typing import Any

import numpy as np

from glasswood.data.categories import text_of
from glasswood.errors import ModelFileError
from glasswood.models.label_trees.forest import LabelForestModel, OutOfBagF1
from glasswood.models.label_trees.tree import MOST_CELLS, LabelTreeModel, scored
from glasswood.models.multilabel.hierarchy import Hierarchy
from glasswood.models.multilabel.thresholds import Thresholds
from glasswood.models.results import Record
from glasswood.models.stored.ensembles_forest import StoredForest, restored_forest, stored_forest
from glasswood.models.stored.terms import Number, Terms, require
from glasswood.models.stored.thresholds import restored_thresholds
from glasswood.models.stored.trees import Test, check_shape, node_fields, tree_of_nodes
from glasswood.models.tree import Tree


class StoredLabelNode(Record, frozen=True, kw_only=True, gc=False):
    id: int
    weight: float
    test: Test | None = None
    children: tuple[int, ...] = ()
    gain: Number = 0.0
    labels: dict[str, float]
    """The training weight that carries each label."""


class StoredLabelTree(Record, frozen=True, tag_field="kind", tag="ml-tree"):
    smoothing: float
    thresholds: Thresholds
    nodes: list[StoredLabelNode]


class StoredLabelForest(Record, frozen=True, tag_field="kind", tag="ml-forest"):
    columns_drawn: int
    thresholds: Thresholds
    out_of_bag: OutOfBagF1 | None
    trees: StoredForest


Body = StoredLabelTree | StoredLabelForest


def stored(terms: Terms, model: LabelTreeModel | LabelForestModel) -> Body:
    if isinstance(model, LabelForestModel):
        trees = stored_forest(model.forest)
        return StoredLabelForest(model.columns_drawn, model.thresholds, model.out_of_bag, trees)
    tree, names = model.tree, list(map(text_of, model.schema.target.classes))
    nodes = [
        StoredLabelNode(
            **node_fields(terms, tree, node),
            weight=float(tree.weight[node]),
            labels={names[at]: float(counts[at]) for at in np.flatnonzero(counts > 0).tolist()},
        )
        for node, counts in enumerate(tree.stats)
    ]
    return StoredLabelTree(model.smoothing, model.thresholds, nodes)


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> LabelTreeModel | LabelForestModel:
    shared = shared | {"thresholds": restored_thresholds(terms.schema, body.thresholds)}
    if isinstance(body, StoredLabelTree):
        return LabelTreeModel(tree=_tree(terms, body), smoothing=body.smoothing, **shared)
    bag, forest = body.out_of_bag, restored_forest(terms.schema, body.trees)
    require(bag is None or 0 <= bag.micro_f1 <= 1, "the out-of-bag score is out of range")
    return LabelForestModel(forest=forest, columns_drawn=body.columns_drawn, out_of_bag=bag, **shared)


def _tree(terms: Terms, body: StoredLabelTree) -> Tree:
    target, nodes = terms.schema.target, body.nodes
    check_shape(nodes)
    require(body.smoothing >= 0, "the smoothing is negative")
    require(len(nodes) * len(target.classes) <= MOST_CELLS, "the tree has too many nodes for its labels")
    require(all(not node.test or node.test.blank != "blend" for node in nodes), "a test blends its branches")
    weight = np.array([node.weight for node in nodes], float)
    require((weight >= 0).all() and weight[0] > 0, "a weight is negative, or the root has none")
    counts = _counts(terms, nodes)
    require(
        ((counts >= 0) & (counts <= weight[:, None] + 1e-9 * weight[0])).all(),
        "a label's count is negative, or above its node's weight",
    )
    tree = tree_of_nodes(terms, nodes, counts, counts, weight)
    return scored(tree, body.smoothing, Hierarchy(target.classes, target.links))


def _counts(terms: Terms, nodes: list[StoredLabelNode]) -> np.ndarray:
    labels = terms.schema.target.classes
    positions = {text_of(label): at for at, label in enumerate(labels)}
    counts = np.zeros((len(nodes), len(labels)))
    try:
        for row, node in zip(counts, nodes, strict=True):
            row[[positions[name] for name in node.labels]] = list(node.labels.values())
    except KeyError as error:
        raise ModelFileError(f"the label {error} is not in the schema") from None
    return counts
