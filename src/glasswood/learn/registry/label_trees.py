"""The learners of the multi-label tree and forest."""

from glasswood.learn.registry.learner import Learner

LEARNERS: tuple[Learner, ...] = ()
