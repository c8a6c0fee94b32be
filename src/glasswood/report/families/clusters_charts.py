"""A clustering's quality against the number of clusters, and its hierarchy."""

from typing import Any

import numpy as np

from glasswood.models.clusters.anchored import CentreModel, DensityModel
from glasswood.models.clusters.divisive import DivisiveModel
from glasswood.models.clusters.model import ClusterModel
from glasswood.models.conditions import edge_labels
from glasswood.models.wording import condition_text, percent
from glasswood.report.plots import Plot, number_axis, share_axis

_CHOSEN = "#d55e00"
_CATEGORIES_NAMED = 4
_ROW, _TOP, _LEFT, _WIDEST_STEP, _SPAN = 28, 44, 60, 48, 640


def quality_plots(model: ClusterModel) -> list[Plot]:
    curve, own = model.portrait.curve, model.quality
    if len(curve) < 2:
        return []
    source = {
        CentreModel: "The other points are quick runs of k-means on a sample.",
        DensityModel: "The line is k-means, for comparison. Both figures favour round clusters.",
    }.get(type(model), "The other points are the levels of the hierarchy.")
    across = number_axis("Number of clusters", [1, curve[-1].clusters, own.clusters], whole=True)
    explained = Plot("Variation explained", f"Look for a bend. {source}", across, share_axis("Explained"))
    plots = [(explained, "explained", percent)]
    if widths := [one.silhouette for one in (*curve, own) if one.silhouette is not None]:
        caption = "How much nearer a row is to its own cluster than to the next. Higher is better."
        plot = Plot("Silhouette", caption, across, number_axis("Mean silhouette", [0, *widths]))
        plots.append((plot, "silhouette", lambda share, decimals=2: f"{share:.2f}"))
    for plot, name, worded in plots:
        points = [(one.clusters, getattr(one, name)) for one in curve if getattr(one, name) is not None]
        plot.line(points)
        for count, value in points:
            plot.dot(count, value, f"{count}: {worded(value)}")
        if (value := getattr(own, name)) is not None:
            plot.dot(own.clusters, value, f"This model: {worded(value)}", _CHOSEN)
            plot.key.append((_CHOSEN, "this model"))
    return [plot for plot, _, _ in plots]


def dendrogram(model: DivisiveModel, colours: list[str]) -> dict[str, Any]:
    """Each node is a branch from the level that makes it to the one that divides it."""
    hierarchy, n_levels = model.hierarchy, model.most_clusters
    tree, clusters = hierarchy.tree, hierarchy.clusters_at(model.n_clusters)
    step = min(_WIDEST_STEP, _SPAN / n_levels)
    ends = np.full(tree.n_nodes, n_levels)
    ends[list(hierarchy.order)] = np.arange(1, n_levels)
    right, height = _LEFT + step * ends, np.zeros(tree.n_nodes)
    leaves = [node for node in tree.preorder if not tree.n_children[node]]
    height[leaves] = _TOP + _ROW * np.arange(n_levels)
    for node in reversed(hierarchy.order):
        height[node] = height[list(tree.children(node))].mean()
    branches, forks = (
        [(f"M{_LEFT} {height[0]}H{right[0]}", colours[0] * (model.n_clusters == 1), "all rows")],
        [],
    )
    for node in hierarchy.order:
        tests = [condition_text(model.schema, edge, _CATEGORIES_NAMED) for edge in edge_labels(tree, node)]
        forks.append((right[node], height[node], tests[0], percent(tree.gain[node], 1), ends[node] + 1))
        for child, test in zip(tree.children(node), tests, strict=True):
            colour = colours[clusters[child]] if clusters[child] >= 0 else ""
            path = f"M{right[node]} {height[node]}V{height[child]}H{right[child]}"
            branches.append((path, colour, f"{test}: {tree.weight[child]:,.0f} rows"))
    stride = n_levels // 25 + 1
    return {
        "width": right.max() + _LEFT,
        "height": height.max() + _ROW / 2,
        "left": _LEFT,
        "levels": [(_LEFT + step * (level - 0.5), level) for level in range(1, n_levels + 1, stride)],
        "band": (_LEFT + step * (model.n_clusters - 1), step),
        "branches": branches,
        "forks": forks,
        "tips": [(right[leaf], height[leaf], f"{tree.weight[leaf]:,.0f}") for leaf in leaves],
        "n_clusters": model.n_clusters,
    }
