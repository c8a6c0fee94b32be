"""Forests and boosted trees in the model file."""

from typing import Any

import numpy as np

from glasswood.models.ensembles.model import AdaBoostModel, ForestModel, OutOfBagScore
from glasswood.models.results import Record
from glasswood.models.stored.ensembles_forest import StoredForest, restored_forest, stored_forest
from glasswood.models.stored.terms import Terms, require


class StoredBagged(Record, frozen=True, tag_field="kind", tag="forest"):
    columns_drawn: int
    out_of_bag: OutOfBagScore | None
    trees: StoredForest


class StoredBoosted(Record, frozen=True, tag_field="kind", tag="adaboost"):
    errors: list[float]
    trees: StoredForest


Body = StoredBagged | StoredBoosted


def stored(terms: Terms, model: ForestModel | AdaBoostModel) -> Body:
    if isinstance(model, AdaBoostModel):
        return StoredBoosted(model.errors.tolist(), stored_forest(model.forest))
    return StoredBagged(model.columns_drawn, model.out_of_bag, stored_forest(model.forest))


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> ForestModel | AdaBoostModel:
    target = terms.schema.target
    require(not target.is_multilabel, "this kind of model predicts no sets of labels")
    forest = restored_forest(terms.schema, body.trees)
    if isinstance(body, StoredBoosted):
        require(target.is_classification, "AdaBoost predicts classes")
        require(len(body.errors) == forest.n_trees, "each tree needs one error")
        return AdaBoostModel(forest=forest, errors=np.array(body.errors), **shared)
    bag = body.out_of_bag
    least = 0 if target.is_classification else -np.inf
    require(bag is None or least <= bag.score <= 1, "the out-of-bag score is out of range")
    return ForestModel(forest=forest, columns_drawn=body.columns_drawn, out_of_bag=bag, **shared)
