"""ID3 (Quinlan, 1986): information gain and a branch for each value, with thresholds on numeric columns."""

from glasswood.data.table import Table
from glasswood.learn.options import Options, Watcher
from glasswood.learn.trees.common import as_model, grow_tree, limited, with_class_weights
from glasswood.learn.trees.grower.presort import presort
from glasswood.learn.trees.grower.recipe import ENTROPY, Recipe
from glasswood.learn.trees.pruning.reduced_error import grow_and_prune
from glasswood.models.tree import Tree
from glasswood.models.tree_model import TreeModel

ID3 = Recipe(ENTROPY, multiway=True)


def fit(table: Table, options: Options, watcher: Watcher) -> TreeModel:
    """ID3 has no pruning of its own, so any that is asked for is by reduced error."""
    recipe, weighted = limited(ID3, options), with_class_weights(table, options.class_weight)

    def grow(rows: Table) -> Tree:
        return grow_tree(presort(rows, options.n_jobs), recipe, options, watcher)

    tree = grow_and_prune(weighted, grow, options.random_state) if options.prune else grow(weighted)
    return as_model("id3", table, options, tree)
