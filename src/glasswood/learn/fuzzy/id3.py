"""Fuzzy ID3 (Umano et al., 1994): information gain on fuzzy counts, and leaves that keep all shares."""

from glasswood.data.table import Table
from glasswood.learn.fuzzy.classic import fit_classic
from glasswood.learn.fuzzy.growing import Recipe
from glasswood.learn.fuzzy.placement import check_choice
from glasswood.learn.options import Options, Watcher
from glasswood.models.fuzzy.model import FuzzyModel

BETA = 0.98


def fit(table: Table, options: Options, watcher: Watcher) -> FuzzyModel:
    intersection = options.intersection or "product"
    check_choice("intersection", intersection, ("product", "min"))
    recipe = Recipe("entropy", intersection == "min", BETA, prunes=True)
    return fit_classic("fuzzy-id3", table, options, watcher, recipe, "sum-product", "shares")
