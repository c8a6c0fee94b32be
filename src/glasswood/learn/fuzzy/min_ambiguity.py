"""Minimum ambiguity (Yuan and Shaw, 1995): the test that leaves the class least ambiguous."""

from glasswood.data.table import Table
from glasswood.learn.fuzzy.classic import fit_classic
from glasswood.learn.fuzzy.growing import Recipe
from glasswood.learn.fuzzy.measures import significant
from glasswood.learn.options import Options, Watcher
from glasswood.models.fuzzy.model import Conclusion, FuzzyModel

ALPHA = 0.5
BETA = 0.95
BETA_OF_FUZZY_CLASSES = 0.7
"""The paper's. A row's membership in its class caps the truth of any rule, so truth levels run lower."""


def fit(table: Table, options: Options, watcher: Watcher) -> FuzzyModel:
    is_fuzzy = table.memberships is not None and bool((table.memberships % 1).any())
    cut = significant(ALPHA if options.alpha is None else options.alpha)
    recipe = Recipe("ambiguity", True, BETA_OF_FUZZY_CLASSES if is_fuzzy else BETA, cut=cut)
    conclusion: Conclusion = "truth" if options.truth_weights is None or options.truth_weights else "class"
    return fit_classic("min-ambiguity", table, options, watcher, recipe, "max-min", conclusion)
