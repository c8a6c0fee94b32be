"""From a study to a divisive model: the clusters, the levels above and below them, and their figures."""

import heapq
from dataclasses import replace
from typing import Any

import numpy as np

from glasswood.data.table import Table
from glasswood.learn.clusters.divisive.draft import Draft, Ranks
from glasswood.learn.clusters.divisive.exceptions import with_exceptions
from glasswood.learn.clusters.divisive.following import GroupSearch
from glasswood.learn.clusters.divisive.search import Search
from glasswood.learn.clusters.options import ClusterOptions
from glasswood.learn.clusters.profiling import Profiler
from glasswood.learn.clusters.solver import completed, filled
from glasswood.learn.clusters.study import Study
from glasswood.learn.options import Watcher
from glasswood.learn.trees.recount import recounted
from glasswood.models.clusters.divisive import DivisiveModel, Hierarchy
from glasswood.models.clusters.model import MOST_CLUSTERS
from glasswood.models.results import Training
from glasswood.models.scales import measure_scales
from glasswood.models.traverse import Walker
from glasswood.models.tree import Tree
from glasswood.models.wording import percent

FEWEST_LEVELS, LEVELS_BEYOND = 12, 4
_ROWS_TO_SEARCH, _ROWS_A_CLUSTER = 2500, 60
_EFFORT, _FEWEST_ATTEMPTS, _MOST_ATTEMPTS = 16_000_000, 10, 120
"""Rows times coordinates times clusters, over all attempts."""
_ATTEMPTS_TO_MIMIC = 24
_FINAL_PASSES = 3
_CLOSE_ENOUGH = 0.95


def fit(study: Study, options: ClusterOptions, watcher: Watcher) -> tuple[DivisiveModel, np.ndarray]:
    n_clusters = options.n_clusters or study.n_groups
    follows_groups = n_clusters == study.n_groups > 1
    points = (
        completed(study.points, study.groups)
        if follows_groups
        else filled(study.points, n_clusters, study.seed)
    )
    search = Search(Ranks(study.sample.select(study.space.columns)), points, study.seed)
    n_levels = min(MOST_CLUSTERS, max(FEWEST_LEVELS, n_clusters + LEVELS_BEYOND))
    draft = _clusters(search, study.groups if follows_groups else None, n_clusters, n_levels, watcher)
    search.extend(draft, n_clusters)
    n_clusters, later = len(draft.leaves), search.extend(draft, n_levels)
    tree, sources = draft.as_tree(search.ranks)
    tree = replace(tree, column=np.array([*study.space.columns, -1], np.int32)[tree.column])

    ends = Walker(tree).arrivals(study.table, options.n_jobs).node
    sampled = ends[study.sample.positions]
    profiler = Profiler(study, sampled)
    hierarchy = _hierarchy(tree, ends, sampled, profiler, [sources.index(node) for node in later])
    curve, costs = [], [profiler.whole.cost]
    for count, node in enumerate((*hierarchy.order, 0), 1):
        curve.append(profiler.quality(hierarchy.clusters_at(count)[sampled], costs, count))
        costs.append(-hierarchy.tree.gain[node])
    portrait = profiler.portrait(curve, study.n_groups)
    level, labels = (
        hierarchy.level(n_clusters, study.table.schema, portrait),
        hierarchy.clusters_at(n_clusters)[ends],
    )
    notes = []
    if follows_groups:
        wanted = _wanted(labels[study.sample.positions], study.groups)
        if options.n_clusters is None and np.isnan(study.points).any():
            labels = _mend_blanks(level, labels, study, wanted, profiler)
        if (agreement := _agreement(labels[study.sample.positions], study.groups)) < _CLOSE_ENOUGH:
            notes.append(
                f"Rules can follow the groups for only {percent(agreement)} of rows, since their borders are "
                "slanted or curved. The k-means and hdbscan models are not bound to tests on one column."
            )
    scales = measure_scales(study.sample, sorted({*tree.used_columns, *level["tree"].used_columns}))
    training = Training("divisive", study.table.n_rows, notes=tuple(notes), scales=scales)
    return DivisiveModel(
        training=training, space=study.space, portrait=portrait, hierarchy=hierarchy, **level
    ), labels


def _clusters(
    whole: Search, groups: np.ndarray | None, n_clusters: int, room: int, watcher: Watcher
) -> Draft:
    """Searched for on some rows and polished on all: the tree that best follows `groups`, or the tightest."""
    if n_clusters == 1 or not whole.points.size:
        return Draft.of(None, whole.ranks, room)
    polisher = whole if groups is None else whole.aiming_at(np.eye(n_clusters)[groups])
    rows = whole.everyone[: max(_ROWS_TO_SEARCH, _ROWS_A_CLUSTER * n_clusters)]
    ranks = Ranks(whole.table.take(rows), coarse=True)
    seed, points = int(whole.random.integers(2**31)), whole.points[rows]
    search = Search(ranks, points, seed) if groups is None else GroupSearch(ranks, groups[rows], points, seed)
    attempts = _EFFORT // (len(rows) * max(search.points.shape[1], len(whole.ranks.keys)) * n_clusters)
    attempts = int(
        np.clip(attempts, _FEWEST_ATTEMPTS, _MOST_ATTEMPTS if groups is None else _ATTEMPTS_TO_MIMIC)
    )
    attempts = min(attempts, 3 * n_clusters**2)
    best = search.tightest(n_clusters, attempts // 8 + 1, attempts, watcher)
    draft = Draft.of(best.as_tree(search.ranks)[0], whole.ranks, room)
    polisher.polish(draft, polisher.everyone, _FINAL_PASSES)
    return draft


def _hierarchy(
    tree: Tree, ends: np.ndarray, sampled: np.ndarray, profiler: Profiler, later: list[int]
) -> Hierarchy:
    """The divisions that make the clusters come first, each time the open one that explains most."""
    sizes = tree.summed_upward(np.bincount(ends, minlength=tree.n_nodes).astype(float))
    profiles = profiler.profiles(sampled, sizes, tree.summed_upward)
    costs = np.array([profile.cost for profile in profiles])
    gain = (costs - np.bincount(tree.parent[1:], costs[1:], tree.n_nodes)).clip(0) * (tree.n_children > 0)
    order, waiting = [], [(0.0, 0)]
    while waiting:
        node = heapq.heappop(waiting)[1]
        if tree.n_children[node] and node not in later:
            order.append(node)
            for child in tree.children(node):
                heapq.heappush(waiting, (-gain[child], child))
    return Hierarchy(replace(tree, weight=sizes, stats=sizes[:, None], gain=gain), (*order, *later), profiles)


def _together(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    counts = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(counts, (groups, labels), 1)
    return counts


def _wanted(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each row, the cluster that holds most of its group."""
    return _together(labels, groups).argmax(axis=1)[groups]


def _agreement(labels: np.ndarray, groups: np.ndarray) -> float:
    return float(_together(labels, groups).max(axis=0).sum() / len(labels))


def _mend_blanks(
    level: dict[str, Any], labels: np.ndarray, study: Study, wanted: np.ndarray, profiler: Profiler
) -> np.ndarray:
    """Give `level` further rules for blanks if they help, and return the labels under it."""
    tree = with_exceptions(level["tree"], study.sample, wanted)
    if tree is level["tree"]:
        return labels
    mended = tree.value.argmax(axis=1)[Walker(tree).arrivals(study.table).node]
    sizes, sampled = np.bincount(mended, minlength=tree.value.shape[1]), mended[study.sample.positions]
    if not sizes.all():
        return labels
    table = Table(level["schema"], study.table.keys, study.table.n_rows, mended)
    level["tree"], level["profiles"] = recounted(tree, table), profiler.profiles(sampled, sizes)
    level["quality"] = profiler.quality(sampled, [profile.cost for profile in level["profiles"]], len(sizes))
    return mended
