"""The learners of Bayesian networks."""

from glasswood.learn.registry.learner import Learner

LEARNERS: tuple[Learner, ...] = ()
