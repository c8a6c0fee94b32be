"""A Bayesian network in the model file."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from glasswood.data.categories import text_of
from glasswood.models.networks.graph import cycle_in
from glasswood.models.networks.model import NetworkModel
from glasswood.models.networks.network import MOST_PARENTS, MOST_VARIABLES, Network, Variable
from glasswood.models.results import Record
from glasswood.models.stored.terms import Terms, Threshold, require


class StoredVariable(Record, frozen=True, kw_only=True):
    name: str
    states: list[str]
    hidden: bool = False
    cuts: list[Threshold] = []  # noqa: RUF012 (msgspec copies it)
    pooled: bool = False
    """The last state stands for every category that is not a state."""
    parents: list[str] = []  # noqa: RUF012
    table: list[list[float]]
    """A row for each combination of the parents' states, the last parent changing fastest."""


class Body(Record, frozen=True, kw_only=True, tag_field="kind", tag="bayes-net"):
    target: str | None = None
    log_likelihood: float | None = None
    bic: float | None = None
    variables: list[StoredVariable]


def stored(terms: Terms, model: NetworkModel) -> Body:
    network, hidden = model.network, set(model.hidden)
    variables = [
        StoredVariable(
            name=one.name,
            states=list(one.states),
            hidden=one.name in hidden,
            cuts=[terms.threshold(terms.column(one.name)[1], cut) for cut in one.cuts],
            pooled=bool(one.kept),
            parents=[network.names[parent] for parent in parents],
            table=table.reshape(-1, len(one.states)).tolist(),
        )
        for one, parents, table in zip(network.variables, network.graph, network.tables, strict=True)
    ]
    target = None if model.target is None else network.names[model.target]
    return Body(target=target, log_likelihood=model.log_likelihood, bic=model.bic, variables=variables)


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> NetworkModel:
    places = {one.name: place for place, one in enumerate(body.variables)}
    require(0 < len(body.variables) <= MOST_VARIABLES, "the network has no variables, or too many")
    require(len(places) == len(body.variables), "two variables have the same name")
    for one in body.variables:
        _check(one, [body.variables[places[name]] for name in set(one.parents) & set(places)])
    graph = tuple(tuple(places[name] for name in one.parents) for one in body.variables)
    require(not cycle_in(graph), "the edges form a cycle")
    if body.target is not None:
        states = body.variables[places[body.target]].states if body.target in places else None
        fits = states == list(map(text_of, terms.schema.target.classes))
        require(fits and terms.schema.target.is_classification, "the target's states are not its classes")
    variables = tuple(_variable(terms, one, one.name == body.target) for one in body.variables)
    probabilities = np.concatenate([np.ravel(one.table) for one in body.variables], dtype=float)
    return NetworkModel(
        network=Network(variables, graph, probabilities),
        target=None if body.target is None else places[body.target],
        log_likelihood=body.log_likelihood,
        bic=body.bic,
        **shared,
    )


def _check(one: StoredVariable, parents: list[StoredVariable]) -> None:
    require(len(parents) == len(one.parents) <= MOST_PARENTS, f"the parents of {one.name!r} are impossible")
    require(0 < len(one.states) == len(set(one.states)), f"the states of {one.name!r} are none, or repeat")
    require(
        0 < len(one.table) == math.prod(len(parent.states) for parent in parents)
        and all(len(row) == len(one.states) for row in one.table),
        f"the table of {one.name!r} does not fit its states and parents",
    )
    table = np.array(one.table)
    require(
        ((table >= 0) & (table <= 1)).all() and np.allclose(table.sum(axis=1), 1, rtol=0, atol=1e-6),
        f"some probabilities of {one.name!r} are negative or do not sum to 1",
    )


def _variable(terms: Terms, one: StoredVariable, is_target: bool) -> Variable:
    states = tuple(one.states)
    if one.hidden or is_target:
        return Variable(one.name, states)
    index, column = terms.column(one.name)
    if column.kind in ("numeric", "date"):
        cuts = tuple(terms.key(column, cut) for cut in one.cuts)
        fits = len(cuts) == len(states) - 1 and all(low < high for low, high in pairwise(cuts))
        require(fits, f"the cuts of {one.name!r} do not fit its states")
        return Variable(one.name, states, index, cuts)
    if one.pooled and len(states) > 1:
        return Variable(one.name, states, index, kept=tuple(terms.categories(column, states[:-1])))
    fits = states == column.categories or not column.categories
    require(fits, f"the states of {one.name!r} are not the categories of its column")
    return Variable(one.name, states, index)
