"""The same network as the predictor of another variable."""

import re
from collections.abc import Iterable
from dataclasses import replace

from glasswood.data.origin import quoted
from glasswood.data.schema import Column, Label, Schema, Target
from glasswood.errors import OptionError
from glasswood.models.networks.coding import variable_named
from glasswood.models.networks.model import NetworkModel
from glasswood.models.networks.network import Variable
from glasswood.models.results import Training

_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")


def retargeted(model: NetworkModel, name: str, hidden: Iterable[str]) -> NetworkModel:
    network = model.network
    target = variable_named(name, network.names)
    unread = {target, *(variable_named(other, network.names) for other in hidden)}
    columns, variables = list[Column](), list[Variable]()
    for place, variable in enumerate(network.variables):
        if place in unread or (variable.column is None and place != model.target):
            variables.append(Variable(variable.name, variable.states))
            continue
        variables.append(replace(variable, column=len(columns)))
        was_target = Column(variable.name, "categorical", variable.states)
        columns.append(was_target if variable.column is None else model.schema.columns[variable.column])
    schema = Schema(tuple(columns), Target(network.names[target], "classification", _classes(model, target)))
    # Scores and checks were about the earlier target.
    was, prior = model.training, tuple(model.query(network.names[target]).values())
    training = Training(was.learner, was.n_rows, was.options, notes=was.notes, prior=prior, roles=was.roles)
    return replace(
        model,
        schema=schema,
        training=training,
        network=replace(network, variables=tuple(variables)),
        target=target,
        costs=model.costs if target == model.target else None,
        summary=None,
    )


def _classes(model: NetworkModel, target: int) -> tuple[Label, ...]:
    """The states, with the type that their column had."""
    variable = model.network.variables[target]
    if target == model.target:
        return model.schema.target.classes
    if variable.column is None:
        return variable.states
    column = model.schema.columns[variable.column]
    if column.stored_as == "boolean":
        return tuple(state == "true" for state in variable.states)
    is_binned = column.kind in ("numeric", "date")
    if (is_binned or column.stored_as == "number") and all(map(_INTEGER.fullmatch, variable.states)):
        return tuple(map(int, variable.states))
    if is_binned or variable.kept:
        raise OptionError(
            f"The states of {quoted(variable.name)} each stand for several values, so they are no classes. "
            "Ask for its probabilities with glasswood bayes query."
        )
    return variable.states
