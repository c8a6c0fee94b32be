"""The options of naive Bayes."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class NaiveBayesOptions:
    pass
