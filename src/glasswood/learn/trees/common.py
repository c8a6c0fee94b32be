"""What every tree learner does around its own recipe: check options, weigh classes, grow, and wrap up."""

from collections.abc import Mapping
from dataclasses import fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from glasswood.data.schema import Target
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.options import Options, Watcher
from glasswood.learn.registry import LEARNERS
from glasswood.learn.trees.grower.assemble import Placement, assemble
from glasswood.learn.trees.grower.driver import grow
from glasswood.learn.trees.grower.presort import Presorted
from glasswood.learn.trees.grower.recipe import UNLIMITED, Recipe
from glasswood.learn.trees.steps import StepRecorder
from glasswood.models.model import Model
from glasswood.models.results import Training
from glasswood.models.scales import measure_scales
from glasswood.models.tree import Tree
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import listing

_LEAST_VALUES = (
    ("max_leaves", Integral, 1),
    ("max_depth", Integral, 0),
    ("random_state", Integral, 0),
    ("min_leaf", Real, 0),
    ("min_gain", Real, 0),
)


def check_limits(options: Options) -> None:
    for name, kind, least in _LEAST_VALUES:
        value = getattr(options, name)
        if value is not None and not (isinstance(value, kind) and float(value) >= least):
            noun = "a whole number" if kind is Integral else "a number"
            raise OptionError(f"{name} must be {noun}, {least} or more, not {value!r}.")
    if options.prune not in (None, True, False, "reduced-error"):
        raise OptionError(f"prune must be True, False or 'reduced-error', not {options.prune!r}.")


def limited(recipe: Recipe, options: Options) -> Recipe:
    """The recipe with the user's limits in place of its own."""
    check_limits(options)
    return recipe._replace(
        max_depth=recipe.max_depth if options.max_depth is None else min(int(options.max_depth), UNLIMITED),
        min_leaf=recipe.min_leaf if options.min_leaf is None else float(options.min_leaf),
        min_gain=recipe.min_gain if options.min_gain is None else float(options.min_gain),
    )


def class_position(target: Target, label: Any, option: str) -> int:
    """Where a label that the user named stands among the classes. Its text will do, in any letter case."""
    for same in (lambda own: own == label, lambda own: str(own).casefold() == str(label).casefold()):
        if matches := [position for position, own in enumerate(target.classes) if same(own)]:
            return matches[0]
    classes = listing([repr(own) for own in target.classes], limit=10)
    raise OptionError(f"{option} names {label!r}, which is no class of {target.name!r}. Use {classes}.")


def with_class_weights(table: Table, class_weight: Any) -> Table:
    if class_weight is None:
        return table
    target = table.schema.target
    if not target.is_classification:
        raise OptionError(f"class_weight needs classes, but {target.name!r} is a number. Leave it out.")
    factors = np.ones(len(target.classes))
    if isinstance(class_weight, Mapping):
        for label, factor in class_weight.items():
            if not (isinstance(factor, Real) and 0 <= float(factor) < np.inf):
                raise OptionError(
                    f"The weight of class {label!r} must be a number, 0 or more, not {factor!r}."
                )
            factors[class_position(target, label, "class_weight")] = factor
    elif class_weight == "balanced":
        totals = np.bincount(table.targets, table.weights, len(factors))
        factors[totals > 0] = totals.sum() / np.count_nonzero(totals) / totals[totals > 0]
    else:
        raise OptionError(
            f"class_weight must be 'balanced' or a dict of class and weight, not {class_weight!r}."
        )
    weights = table.row_weights * factors[table.targets]
    if not weights.any():
        raise OptionError("class_weight leaves no row with any weight. Give some class a weight above 0.")
    table = replace(table, weights=weights)
    return table if weights.all() else table.take(np.flatnonzero(weights))


def grow_tree(
    data: Presorted, recipe: Recipe, options: Options, watcher: Watcher, place: Placement | None = None
) -> Tree:
    recorder = StepRecorder() if watcher.steps is not None else None
    output = grow(
        data,
        recipe,
        options.n_jobs,
        max_leaves=options.max_leaves,
        progress=watcher.progress,
        on_node=recorder,
    )
    tree, grown_as = assemble(output, data, place)
    if recorder and watcher.steps is not None:
        watcher.steps.extend(recorder.steps(tree, grown_as, data, recipe, place))
    return tree


def as_model(learner: str, table: Table, options: Options, tree: Tree, **results: Any) -> TreeModel:
    training = training_record(learner, table, options, tree.used_columns, **results)
    return TreeModel(schema=table.schema, training=training, tree=tree)


def training_record(
    learner: str, table: Table, options: Options, used: list[int], **results: Any
) -> Training:
    chosen = {
        option.name: _plain(value)
        for option in fields(options)
        if (value := getattr(options, option.name)) is not option.default and option.name != "n_jobs"
        if option.name != "cv" or isinstance(value, Integral)
    }
    return Training(learner, table.n_rows, chosen, scales=measure_scales(table, used), **results)


def recorded_options(model: Model) -> Options:
    """The options that trained a model; for one from elsewhere, the defaults and its class weights."""
    if model.training.learner not in LEARNERS:
        return Options(class_weight=model.training.options.get("class_weight"))
    options, classes = Options(**model.training.options), model.schema.target.classes
    if model.costs is None:
        return options
    rows = (dict(zip(classes, row, strict=True)) for row in model.costs.tolist())
    return replace(options, costs=dict(zip(classes, rows, strict=True)))


def _plain(value: Any) -> Any:
    """An option as JSON can hold it."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return np.asarray(value).tolist()
