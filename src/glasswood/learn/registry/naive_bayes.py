"""The learners of naive Bayes."""

from glasswood.learn.registry.learner import Learner

LEARNERS = (
    Learner(
        "naive-bayes",
        "Naive Bayes",
        "glasswood.learn.bayes.naive",
        frozenset({"alpha", "priors", "word_counts", "class_weight", "costs"}),
        sets_identifiers_aside=True,
        reads_text=True,
    ),
)
