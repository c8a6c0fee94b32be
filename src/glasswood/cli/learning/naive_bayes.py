"""The flags of naive Bayes."""

from dataclasses import dataclass

from glasswood.cli.learning.base import Flags


@dataclass(frozen=True, kw_only=True)
class NaiveBayesFlags(Flags):
    pass
