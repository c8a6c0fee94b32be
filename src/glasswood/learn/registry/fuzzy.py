"""The fuzzy trees."""

from glasswood.learn.registry.learner import Learner
from glasswood.learn.registry.trees import SHAPING

_CLASSIC = SHAPING - {"min_leaf"} | {
    "terms",
    "n_terms",
    "shape",
    "placement",
    "beta",
    "min_split",
    "inference",
}

LEARNERS = (
    Learner(
        "fuzzy",
        "The tuned fuzzy tree",
        "glasswood.learn.fuzzy.tuned",
        SHAPING | {"cv"},
        regresses=True,
        sets_identifiers_aside=True,
    ),
    Learner(
        "fuzzy-id3",
        "Fuzzy ID3",
        "glasswood.learn.fuzzy.id3",
        _CLASSIC | {"intersection", "min_gain"},
        sets_identifiers_aside=True,
    ),
    Learner(
        "min-ambiguity",
        "Minimum ambiguity",
        "glasswood.learn.fuzzy.min_ambiguity",
        _CLASSIC | {"alpha", "truth_weights"},
        sets_identifiers_aside=True,
    ),
)
