"""The learners of concept learning."""

from glasswood.learn.registry.learner import Learner

_BOTH = frozenset({"positive", "value_hierarchy"})

LEARNERS = (
    Learner(
        "version-space",
        "The version space",
        "glasswood.learn.concepts.version_space",
        _BOTH | {"max_general"},
        sets_identifiers_aside=True,
    ),
    Learner(
        "current-best",
        "The current best hypothesis",
        "glasswood.learn.concepts.current_best",
        _BOTH | {"start"},
        sets_identifiers_aside=True,
    ),
)
