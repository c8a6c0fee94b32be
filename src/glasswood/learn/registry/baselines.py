"""The learners of linear models, kernel machines and neural networks."""

from glasswood.learn.registry.learner import Learner

_FOR_CLASSES = frozenset({"class_weight", "costs"})

LEARNERS = (
    Learner(
        "linear",
        "The linear model",
        "glasswood.learn.baselines.linear",
        _FOR_CLASSES | {"degree", "alpha"},
        regresses=True,
        sets_identifiers_aside=True,
    ),
    Learner(
        "svm",
        "The kernel machine",
        "glasswood.learn.baselines.svm",
        _FOR_CLASSES | {"kernel", "degree", "C", "gamma", "epsilon"},
        regresses=True,
        sets_identifiers_aside=True,
        opaque=True,
    ),
    Learner(
        "mlp",
        "The neural network",
        "glasswood.learn.baselines.perceptron",
        _FOR_CLASSES | {"layers", "alpha", "epochs"},
        regresses=True,
        sets_identifiers_aside=True,
        opaque=True,
    ),
)
