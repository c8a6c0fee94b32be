"""The learners of the multi-label tree and forest."""

from glasswood.learn.registry.learner import Learner

_SHARED = frozenset({"max_leaves", "max_depth", "min_leaf", "threshold", "top_k"})

LEARNERS = (
    Learner(
        "ml-tree",
        "The multi-label tree",
        "glasswood.learn.multilabel.tree",
        _SHARED | {"min_gain", "prune", "alpha", "cv"},
        classifies=False,
        multilabel=True,
        sets_identifiers_aside=True,
    ),
    Learner(
        "ml-forest",
        "The multi-label forest",
        "glasswood.learn.multilabel.forest",
        _SHARED | {"n_estimators", "max_features"},
        classifies=False,
        multilabel=True,
        sets_identifiers_aside=True,
        opaque=True,
    ),
)
