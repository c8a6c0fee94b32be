"""Multi-label trees for tests: made-up ones with every kind of test, and data to learn from."""

from dataclasses import replace

import numpy as np
import polars as pl
from made_up import HOSTILE, TRAINING, random_tree_model

from glasswood.data.schema import Schema, Target
from glasswood.models.label_trees.tree import LabelTreeModel, scored
from glasswood.models.multilabel.hierarchy import Hierarchy
from glasswood.models.multilabel.thresholds import Thresholds
from glasswood.models.results import Training
from glasswood.models.tree import BLEND, STOP

NESTED = (("a", "a/x"), ("a", "a/y"), ("b", "b/z"))
LABELS = [
    (("a", "a/x", "a/y", "b/z"), NESTED),
    (("Aa", "aa", *HOSTILE), ()),
    ((0, 1, 2), ()),
    (("only",), ()),
]


def random_label_tree(seed, labels=None):
    rng = np.random.default_rng(seed)
    names, links = (labels, ()) if labels else LABELS[seed % len(LABELS)]
    tree = random_tree_model(seed).tree
    at_leaves = np.floor(rng.random((tree.n_nodes, len(names))) * (tree.weight[:, None] + 1))
    counts = tree.summed_upward(at_leaves * (tree.n_children == 0)[:, None])
    tree = replace(tree, stats=counts, blank=np.where(tree.blank == BLEND, STOP, tree.blank))
    thresholds = [
        Thresholds(0.5),
        Thresholds(0.7, at_least_one=True),
        Thresholds(by_label=tuple(rng.random(len(names)).round(2).tolist())),
        Thresholds(top_k=2),
    ][rng.integers(4)]
    smoothing = float(rng.choice([0, 2]))
    return LabelTreeModel(
        schema=Schema(
            TRAINING.schema.columns, Target("tags", "multilabel", names, form="lists", links=links)
        ),
        training=Training("ml-tree", 12),
        tree=scored(tree, smoothing, Hierarchy(names, links)),
        smoothing=smoothing,
        thresholds=thresholds,
    )


def songs(n_rows=600, seed=0, noise=0.1):
    """Three columns decide the moods, and one is noise."""
    rng = np.random.default_rng(seed)
    tempo, key = rng.integers(60, 180, n_rows), rng.choice(["major", "minor"], n_rows)
    voice = rng.choice(["none", "solo", "choir"], n_rows)
    moods = {"calm": tempo <= 100, "happy": (key == "major") & (tempo > 100), "sad": key == "minor"}
    marks = np.column_stack([*moods.values(), voice == "choir"]) ^ (rng.random((n_rows, 4)) < noise)
    frame = pl.DataFrame(
        {"tempo": tempo, "key": key, "voice": voice, "length": rng.normal(4, 1, n_rows).round(1)}
    )
    names = np.array([*moods, "solemn"])
    return frame, [names[row].tolist() for row in marks]
