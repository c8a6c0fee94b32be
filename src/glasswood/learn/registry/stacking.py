"""Stacking."""

from glasswood.learn.registry.learner import Learner

LEARNERS = (
    Learner(
        "stack",
        "Stacking",
        "glasswood.learn.ensembles.stacking",
        frozenset({"members", "cv", "class_weight"}),
        regresses=True,
        sets_identifiers_aside=True,
        opaque=True,
    ),
)
