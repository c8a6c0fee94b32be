"""The learners of Bayesian networks."""

from dataclasses import fields

from glasswood.learn.options.networks import NetworkOptions
from glasswood.learn.registry.learner import Learner

LEARNERS = (
    Learner(
        "bayes-net",
        "A Bayesian network",
        "glasswood.learn.bayes.networks",
        frozenset({"alpha", "class_weight", "costs", *(option.name for option in fields(NetworkOptions))}),
        sets_identifiers_aside=True,
        extra="bayes",
    ),
)
