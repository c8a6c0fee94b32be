"""The learners of concept learning."""

from glasswood.learn.registry.learner import Learner

LEARNERS: tuple[Learner, ...] = ()
