"""The Bayesian network as a scikit-learn classifier. docs/bayesian-networks.md describes it."""

from collections.abc import Mapping, Sequence
from typing import Any

from glasswood.estimators.base import Classifier


class BayesianNetwork(Classifier):
    """A discrete network over the columns and the target, with exact inference for blanks and queries.

    >>> rows = {"rain": ["yes", "yes", "no", "no"]}
    >>> network = BayesianNetwork(edges=["rain -> y"], alpha=0).fit(rows, ["wet", "wet", "wet", "dry"])
    >>> network.query("rain", {"y": "dry"})
    {'no': 1.0, 'yes': 0.0}
    """

    _learner = "bayes-net"

    def __init__(
        self,
        structure: Any = None,
        *,
        edges: Any = None,
        forbidden_edges: Any = None,
        max_parents: int | None = None,
        bins: int | None = None,
        alpha: float | None = None,
        hidden_variables: Mapping[str, int] | None = None,
        find_hidden: bool | None = None,
        restarts: int | None = None,
        class_weight: Any = None,
        costs: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())

    def query(self, variable: str, given: Mapping[str, Any] | None = None) -> dict[str, float]:
        """The exact probability of each state of any variable under the evidence."""
        return self._fitted().query(variable, given)
