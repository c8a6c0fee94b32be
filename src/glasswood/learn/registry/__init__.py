"""The one list of learners, behind `--model`, `compare`, the estimators and the conformance tests."""

from glasswood.errors import OptionError
from glasswood.learn.registry import (
    baselines,
    concepts,
    ensembles,
    fuzzy,
    label_trees,
    naive_bayes,
    networks,
    stacking,
    trees,
)
from glasswood.learn.registry.learner import Learner

__all__ = ["CRISP_LEARNERS", "LEARNERS", "Learner", "learner_named"]

_FAMILIES = (trees, fuzzy, label_trees, ensembles, stacking, naive_bayes, networks, baselines, concepts)

LEARNERS: dict[str, Learner] = {learner.name: learner for family in _FAMILIES for learner in family.LEARNERS}
CRISP_LEARNERS = {learner.name: learner for learner in trees.LEARNERS}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise OptionError(f"There is no model {name!r}. Choose one of: {', '.join(LEARNERS)}.")
    return LEARNERS[name]
