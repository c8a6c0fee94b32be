"""The learners of forests and AdaBoost."""

from glasswood.learn.registry.learner import Learner

_SHARED = frozenset({"n_estimators", "max_leaves", "max_depth", "min_leaf", "criterion", "costs"})

LEARNERS = (
    Learner(
        "forest",
        "The forest",
        "glasswood.learn.ensembles.forest",
        _SHARED | {"max_features", "class_weight", "oob_score"},
        regresses=True,
        sets_identifiers_aside=True,
        opaque=True,
    ),
    Learner(
        "adaboost",
        "AdaBoost",
        "glasswood.learn.ensembles.adaboost",
        _SHARED | {"learning_rate"},
        sets_identifiers_aside=True,
        opaque=True,
    ),
)
