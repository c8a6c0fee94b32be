"""Directed graphs, written as the parents of each variable."""

import heapq
from collections.abc import Iterable

Graph = tuple[tuple[int, ...], ...]
Edge = tuple[int, int]
"""From a parent to its child."""


def graph_of(n_variables: int, edges: Iterable[Edge]) -> Graph:
    parents: list[set[int]] = [set() for _ in range(n_variables)]
    for parent, child in edges:
        parents[child].add(parent)
    return tuple(tuple(sorted(own)) for own in parents)


def edges_of(graph: Graph) -> list[Edge]:
    return [(parent, child) for child, parents in enumerate(graph) for parent in parents]


def children_of(graph: Graph) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in graph]
    for parent, child in edges_of(graph):
        children[parent].append(child)
    return children


def parents_first(graph: Graph) -> list[int]:
    """Each variable after its parents. Those on a cycle or below one are left out."""
    children, n_waiting = children_of(graph), [len(parents) for parents in graph]
    ready, order = [variable for variable, count in enumerate(n_waiting) if not count], []
    while ready:
        order.append(heapq.heappop(ready))
        for child in children[order[-1]]:
            n_waiting[child] -= 1
            if not n_waiting[child]:
                heapq.heappush(ready, child)
    return order


def cycle_in(graph: Graph) -> list[int]:
    """The variables along one cycle, ending where it starts. Empty if there is none."""
    left = set(range(len(graph))) - set(parents_first(graph))
    if not left:
        return []
    path, at = dict[int, None](), min(left)
    while at not in path:
        path[at] = None
        at = next(parent for parent in graph[at] if parent in left)
    walked = list(path)
    return [at, *reversed(walked[walked.index(at) :])]


def with_ancestors(graph: Graph, variables: Iterable[int]) -> set[int]:
    reached = set(variables)
    pending = list(reached)
    while pending:
        new = set(graph[pending.pop()]) - reached
        reached |= new
        pending += new
    return reached


def connected_to(graph: Graph, variable: int) -> set[int]:
    both_ways = tuple((*up, *down) for up, down in zip(graph, children_of(graph), strict=True))
    return with_ancestors(both_ways, [variable])


def markov_blanket(graph: Graph, variable: int) -> set[int]:
    """Its parents, children and children's parents. Once these are known, nothing else bears on it."""
    families = ((child, *graph[child]) for child in (variable, *children_of(graph)[variable]))
    return {member for family in families for member in family} - {variable}
