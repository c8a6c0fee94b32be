"""Hidden variables: placing one, proposing one, and removing one, all by BIC.

Variables that share a hidden cause depend on each other in every way, so a search without it links them
closely (Elidan, Lotner, Friedman and Koller, 2000). Each closely linked group is tried as the children of a
new variable, and structural EM then settles its edges.
"""

from collections.abc import Iterator
from dataclasses import replace

from glasswood.learn.bayes.networks.climbing import Constraints
from glasswood.learn.bayes.networks.parameters import Estimation, Fitted, is_too_large, refitted
from glasswood.learn.bayes.networks.structure import SEARCH_CYCLES, Search
from glasswood.models.networks.graph import (
    Edge,
    Graph,
    children_of,
    cycle_in,
    edges_of,
    graph_of,
    markov_blanket,
    parents_first,
)

MARGIN = 5.0
"""The BIC that a hidden variable must gain: a Bayes factor of about 150."""

_MOST_STATES = 8
_LEAST_LINKS = 3
_GROUPS_TRIED = 12
_GROUPS_REFINED = 3
_RESTARTS_OF_A_GROUP = 4


def placed(base: Fitted, n_states: int, search: Search) -> Fitted | None:
    """The best network found with one more variable, last and hidden. None if it can have no children."""
    cases, trials = base.cases.with_hidden(n_states), []
    for group in _groups(base):
        graph = _with_common_cause(base.graph, group, search.constraints)
        if children_of(graph)[-1] and not is_too_large(graph, cases.sizes):
            estimation = Estimation(cases, graph)
            trials.append(estimation.fit_with_restarts(_RESTARTS_OF_A_GROUP, search.random, SEARCH_CYCLES))
    trials.sort(key=lambda trial: -trial.bic)
    refined = [search.improve(trial) for trial in trials[:_GROUPS_REFINED]]
    # A variable that the search has cut off explains nothing.
    best = max([one for one in refined if children_of(one.graph)[-1]] or trials, key=_bic, default=None)
    if best is None:
        return None
    while (turned := _with_one_more_parent(best, search)).bic > best.bic + 1e-6:
        best = max(
            turned, search.improve(turned), key=lambda one: (bool(children_of(one.graph)[-1]), one.bic)
        )
    if search.constraints.allow(graph := _as_common_cause(best.graph)) and graph != best.graph:
        return refitted(cases, graph, best.completed(search.random))
    return Estimation(cases, best.graph).fit(best.probabilities)


def proposals(base: Fitted, search: Search) -> Iterator[Fitted]:
    """A new variable with two states, then with more for as long as that helps."""
    earlier: list[float] = []
    for n_states in range(2, _MOST_STATES + 1):
        if (found := placed(base, n_states, search)) is None:
            return
        yield found
        if earlier and found.bic <= max(earlier):
            return
        earlier.append(found.bic)


def is_a_cause(graph: Graph, variable: int) -> bool:
    """With fewer links it is only another way to write a table, and the data cannot tell what it is."""
    n_children = len(children_of(graph)[variable])
    return n_children >= 2 and n_children + len(graph[variable]) >= _LEAST_LINKS


def removed(present: Fitted, variable: int, search: Search) -> tuple[Fitted, Search]:
    """The best network found without a hidden variable, and the search for its renumbered variables."""
    graph, limits = present.graph, search.constraints
    limits = replace(
        limits, required=_without(limits.required, variable), forbidden=_without(limits.forbidden, variable)
    )
    search = replace(search, constraints=limits)
    # The first child takes its place.
    children = [at for at in parents_first(graph) if variable in graph[at]]
    bridges = [(parent, heir) for heir in children[:1] for parent in graph[variable]]
    bridges += [(children[0], child) for child in children[1:]]
    start = graph_of(len(graph) - 1, _without(frozenset([*edges_of(graph), *bridges]), variable))
    complete = present.completed(search.random).without(variable)
    found = search.best_graph(complete, start)
    return search.improve(refitted(present.cases.without(variable), found, complete)), search


def _with_one_more_parent(present: Fitted, search: Search) -> Fitted:
    """The best of making a nearby variable a parent of the last one, and cutting its other ties nearby.

    Structural EM seldom finds this step, since the completed rows favour the edges that completed them.
    """
    graph, new = present.graph, len(present.graph) - 1
    near, edges = markov_blanket(graph, new) | {new}, edges_of(graph)
    beside = {end for edge in edges if not near.isdisjoint(edge) for end in edge} - near
    complete, found = present.completed(search.random), [present]
    for variable in [*sorted(near - {new, *graph[new]}), *sorted(beside)][:_GROUPS_TRIED]:
        kept = (edge for edge in edges if variable not in edge or not (near | {variable}).issuperset(edge))
        moved = graph_of(new + 1, [*kept, (variable, new)])
        is_sound = children_of(moved)[new] and not cycle_in(moved) and not is_too_large(moved, complete.sizes)
        if is_sound and search.constraints.allow(moved):
            found.append(refitted(present.cases, moved, complete, SEARCH_CYCLES))
    return max(found, key=_bic)


def _as_common_cause(graph: Graph) -> Graph:
    """If the last variable's only parent has none itself, the edge fits as well the other way."""
    new = len(graph) - 1
    if len(graph[new]) != 1 or graph[parent := graph[new][0]]:
        return graph
    return graph_of(len(graph), {*edges_of(graph), (new, parent)} - {(parent, new)})


def _bic(fitted: Fitted) -> float:
    return fitted.bic


def _without(edges: frozenset[Edge], variable: int) -> frozenset[Edge]:
    kept = (edge for edge in edges if variable not in edge)
    return frozenset((parent - (parent > variable), child - (child > variable)) for parent, child in kept)


def _groups(base: Fitted) -> list[frozenset[int]]:
    """Each variable with its neighbours, those with most edges among them first, and all that are linked."""
    graph, edges, seen = (
        base.graph,
        edges_of(base.graph),
        set(range(len(base.graph))) - set(base.cases.hidden),
    )
    around = [frozenset({at, *graph[at], *below} & seen) for at, below in enumerate(children_of(graph))]
    groups = [group for group in dict.fromkeys(around) if len(group) >= _LEAST_LINKS]
    groups.sort(key=lambda group: -sum(parent in group and child in group for parent, child in edges))
    varied = frozenset(at for at in seen if base.cases.sizes[at] > 1)
    linked = frozenset(at for at in varied if len(around[at]) > 1)
    return list(dict.fromkeys([*groups[:_GROUPS_TRIED], linked or varied]))


def _with_common_cause(graph: Graph, group: frozenset[int], constraints: Constraints) -> Graph:
    new = len(graph)
    edges = {edge for edge in edges_of(graph) if not group.issuperset(edge) or edge in constraints.required}
    rest = graph_of(new, edges)
    edges |= {(new, child) for child in group if len(rest[child]) < constraints.max_parents}
    return graph_of(new + 1, edges - constraints.forbidden)
