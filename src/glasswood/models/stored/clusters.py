"""Cluster models in the file. Reading one proves every length and index that a kernel will follow."""

from typing import Any, Literal

import numpy as np

from glasswood.models.clusters.anchored import AnchoredModel, CentreModel, DensityModel
from glasswood.models.clusters.divisive import DivisiveModel, Hierarchy
from glasswood.models.clusters.model import MOST_CLUSTERS, ClusterModel, with_clusters
from glasswood.models.clusters.portrait import Portrait, Profile, Quality
from glasswood.models.clusters.space import FARTHEST, Measure, Space
from glasswood.models.results import Record
from glasswood.models.stored.arrays import Packed, packed, unpacked
from glasswood.models.stored.terms import Terms, require
from glasswood.models.stored.trees import StoredNode, StoredTree, restored_tree, stored_tree


class Body(Record, frozen=True, tag_field="kind", tag="clusters"):
    method: Literal["divisive", "k-means", "hdbscan"]
    measures: tuple[Measure, ...]
    quality: Quality
    profiles: tuple[Profile, ...]
    portrait: Portrait
    nodes: list[StoredNode] | None = None
    hierarchy: list[StoredNode] | None = None
    order: tuple[int, ...] = ()
    node_profiles: tuple[Profile, ...] = ()
    centres: list[list[float]] | None = None
    rows: Packed | None = None
    members: Packed | None = None
    reach: tuple[float, ...] = ()


def stored(terms: Terms, model: ClusterModel) -> Body:
    common = (model.space.measures, model.quality, model.profiles, model.portrait)
    if isinstance(model, DivisiveModel):
        hierarchy = model.hierarchy
        whole = stored_tree(_of_one_class(terms), hierarchy.tree).nodes
        nodes = stored_tree(terms, model.tree).nodes
        return Body("divisive", *common, nodes, whole, hierarchy.order, hierarchy.profiles)
    if isinstance(model, DensityModel):
        rows, members = packed(model.anchors), packed(model.members, np.int16)
        return Body("hdbscan", *common, rows=rows, members=members, reach=tuple(model.reach.tolist()))
    assert isinstance(model, AnchoredModel)
    return Body("k-means", *common, centres=model.anchors.tolist())


def _of_one_class(terms: Terms) -> Terms:
    """The hierarchy's nodes count rows, whatever their cluster."""
    return Terms(with_clusters(terms.schema, 1))


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> ClusterModel:
    space, count = Space(body.measures), body.quality.clusters
    _check_space(terms, space)
    require(1 <= count <= MOST_CLUSTERS, "the number of clusters is impossible")
    target = with_clusters(terms.schema, count, outliers=body.method == "hdbscan").target
    require(terms.schema.target == target, "the classes are not the clusters")
    require(len(body.profiles) == len(target.classes), "each cluster needs one profile")
    _check_portrait(terms, space, body)
    shared = shared | {
        "space": space,
        "portrait": body.portrait,
        "profiles": body.profiles,
        "quality": body.quality,
    }
    if body.method == "divisive":
        tree = restored_tree(terms, StoredTree(body.nodes or []))
        return DivisiveModel(tree=tree, hierarchy=_hierarchy(terms, body), **shared)
    if body.method == "k-means":
        require([len(row) for row in body.centres or ()] == [space.width] * count, "the centres do not fit")
        return CentreModel(anchors=_checked(np.array(body.centres, float)), **shared)
    require(body.rows and body.members and len(body.reach) == count, "the dense regions are incomplete")
    assert body.rows and body.members
    anchors = _checked(unpacked(body.rows, np.float64, (None, space.width)))
    members = unpacked(body.members, np.int64, (len(anchors),))
    require(len(members) and 0 <= members.min() <= members.max() <= count, "a row belongs to no cluster")
    return DensityModel(anchors=anchors, members=members, reach=np.array(body.reach), **shared)


def _checked(points: np.ndarray) -> np.ndarray:
    require((np.abs(points) <= FARTHEST).all(), "a coordinate is impossible")
    return points


def _check_space(terms: Terms, space: Space) -> None:
    columns = terms.schema.columns
    require(len(set(space.columns)) == len(space.columns), "a column is measured twice")
    for measure in space.measures:
        require(0 <= measure.column < len(columns), "a measure names no column")
        column = columns[measure.column]
        sound = (
            column.kind != "text"
            and bool(measure.categories) == column.is_unordered
            and (column.kind != "ordered" or column.categories)
            and all(0 <= category < len(column.categories) for category in measure.categories)
            and measure.spread > 0
            and (not measure.logged or min(measure.low or 0, measure.high or 1) > 0)
        )
        require(sound, f"the measure of {column.name!r} is impossible")


def _check_portrait(terms: Terms, space: Space, body: Body) -> None:
    portrait = body.portrait
    for profile in (portrait.whole, *body.profiles, *body.node_profiles):
        fits = len(profile.centre) == len(profile.means) == space.width
        require(fits and 0 <= profile.rows <= portrait.whole.rows > 0, "a profile does not fit the model")
        _checked(np.array([profile.cost, *filter(None, profile.centre)]))
    for quality in (body.quality, *portrait.curve):
        fits = 1 <= quality.clusters <= 2 * MOST_CLUSTERS and abs(quality.silhouette or 0) <= 1
        require(fits and 0 <= quality.explained <= 1, "a figure of quality is impossible")
    named = (column for association in portrait.associations for column in association.columns)
    require(
        all(0 <= column < len(terms.schema.columns) for column in named), "an association names no column"
    )


def _hierarchy(terms: Terms, body: Body) -> Hierarchy:
    tree = restored_tree(_of_one_class(terms), StoredTree(body.hierarchy or []))
    turn = {node: place for place, node in enumerate(body.order)}
    require(
        set(tree.n_children.tolist()) <= {0, 2}
        and tree.weight.all()
        and sorted(body.order) == np.flatnonzero(tree.n_children).tolist()
        and all(turn[tree.parent[node]] < place for node, place in turn.items() if node)
        and len(body.node_profiles) == tree.n_nodes
        and [quality.clusters for quality in body.portrait.curve] == list(range(1, tree.n_leaves + 1))
        and body.quality.clusters <= tree.n_leaves,
        "the hierarchy contradicts itself",
    )
    return Hierarchy(tree, body.order, body.node_profiles)
