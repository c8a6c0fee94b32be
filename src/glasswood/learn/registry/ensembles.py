"""The learners of forests and AdaBoost."""

from glasswood.learn.registry.learner import Learner

LEARNERS: tuple[Learner, ...] = ()
