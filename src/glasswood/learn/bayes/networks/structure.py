"""Learning the edges by BIC. With anything unknown this is structural EM (Friedman, 1997)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from glasswood.learn.bayes.networks.cases import Cases
from glasswood.learn.bayes.networks.climbing import Climber, Constraints
from glasswood.learn.bayes.networks.parameters import Estimation, Fitted, is_too_large, refitted
from glasswood.models.networks.graph import Graph, graph_of, parents_first

SEARCH_CYCLES = 15
"""Of EM, for a graph that may yet be discarded."""

_MOST_ROUNDS = 6
_MOST_ORDERS = 24
_WORK_FOR_ORDERS = 3_000_000
"""In rows times pairs of variables. Only a small problem gets random restarts."""
_LEAST_ROWS_OF_WORK = 1_000


@dataclass(frozen=True)
class Search:
    constraints: Constraints
    random: np.random.Generator

    def learn(self, cases: Cases) -> Fitted:
        return self.improve(Estimation(cases, graph_of(len(cases.sizes), self.constraints.required)).fit())

    def improve(self, best: Fitted) -> Fitted:
        """Complete the rows under the present network, search on those, and keep what raises the true BIC."""
        for _ in range(_MOST_ROUNDS):
            complete = best.completed(self.random)
            graph = self.best_graph(complete, best.graph)
            if graph == best.graph:
                break
            found = refitted(best.cases, graph, complete, SEARCH_CYCLES)
            if found.bic <= best.bic + 1e-6 and self.constraints.allow(best.graph):
                break
            best = found
            if not best.cases.unknown:
                break
        return best

    def best_graph(self, complete: Cases, present: Graph) -> Graph:
        climber, least = (
            Climber(complete, self.constraints),
            graph_of(len(present), self.constraints.required),
        )
        starts = [present] * self.constraints.allow(present) + [least]
        work = max(len(complete.codes), _LEAST_ROWS_OF_WORK) * len(present) ** 2
        starts += [
            climber.in_order(self._order(least)) for _ in range(min(_MOST_ORDERS, _WORK_FOR_ORDERS // work))
        ]
        return _best(complete, [*starts[:1], *map(climber.climb, dict.fromkeys(starts))])

    def _order(self, required: Graph) -> list[int]:
        """A random one in which the required edges point forwards."""
        shuffled = self.random.permutation(len(required))
        places = np.argsort(shuffled).tolist()
        renamed = tuple(tuple(places[parent] for parent in required[at]) for at in shuffled)
        return shuffled[parents_first(renamed)].tolist()


def _best(complete: Cases, graphs: Iterable[Graph]) -> Graph:
    """The first of the best: equivalent graphs differ only by rounding."""
    usable = [graph for graph in dict.fromkeys(graphs) if not is_too_large(graph, complete.sizes)]
    scores = np.array([Estimation(complete, graph, 0.0).fit().bic for graph in usable])
    return usable[int(np.argmax(scores >= scores.max() - 1e-6))]
