"""The learners of linear models, kernel machines and neural networks."""

from glasswood.learn.registry.learner import Learner

LEARNERS: tuple[Learner, ...] = ()
