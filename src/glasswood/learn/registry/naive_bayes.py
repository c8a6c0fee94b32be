"""The learners of naive Bayes."""

from glasswood.learn.registry.learner import Learner

LEARNERS: tuple[Learner, ...] = ()
