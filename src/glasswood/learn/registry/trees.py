"""The crisp trees."""

from glasswood.learn.registry.learner import Learner

SHAPING = frozenset({"max_leaves", "max_depth", "min_leaf", "prune", "class_weight"})

LEARNERS = (
    Learner(
        "tree",
        "The default tree",
        "glasswood.learn.trees.default",
        SHAPING | {"costs", "monotonic", "cv"},
        regresses=True,
        sets_identifiers_aside=True,
    ),
    Learner("id3", "ID3", "glasswood.learn.trees.id3", SHAPING | {"min_gain"}),
    Learner("c45", "C4.5", "glasswood.learn.trees.c45", SHAPING | {"confidence", "subtree_raising"}),
    Learner(
        "cart",
        "CART",
        "glasswood.learn.trees.cart",
        SHAPING | {"criterion", "min_gain", "cv"},
        regresses=True,
    ),
)
