"""The learners of stacking."""

from glasswood.learn.registry.learner import Learner

LEARNERS: tuple[Learner, ...] = ()
