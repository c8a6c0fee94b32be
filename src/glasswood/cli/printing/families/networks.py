"""What the command line prints of a Bayesian network, beside its text."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from glasswood.cli.terminal import grid, heading
from glasswood.data.schema import Schema
from glasswood.models.networks.model import NetworkModel
from glasswood.models.wording import visible


def print_steps(model: NetworkModel, steps: Sequence[Any]) -> None:
    heading("Networks weighed")
    rows = [
        [
            visible(one.network),
            f"{one.edges:,}",
            f"{one.parameters:,}",
            f"{one.log_likelihood:,.1f}",
            f"{one.bic:,.1f}",
        ]
        for one in steps
    ]
    grid([["network", "edges", "parameters", "log-likelihood", "BIC"], *rows])


def steps_as_data(schema: Schema, steps: Sequence[Any]) -> list[dict[str, Any]]:
    return list(map(asdict, steps))


def as_data(model: NetworkModel) -> dict[str, Any]:
    figures = {"log_likelihood": model.log_likelihood, "bic": model.bic}
    graph = {"states": model.states, "edges": model.edges, "hidden": model.hidden}
    return graph | figures | ({"target": None} if model.target is None else {})
