"""A slow, plain tree learner's arithmetic, which the kernels must agree with."""

from itertools import combinations

import numpy as np


def impurity(y, weights, criterion):
    """Weighted by the rows' total weight."""
    total = weights.sum()
    if not total:
        return 0.0
    if criterion == "squared_error":
        return float(weights @ (y - np.average(y, weights=weights)) ** 2)
    shares = np.array([weights[y == label].sum() / total for label in np.unique(y)])
    return float(total * (1 - shares @ shares if criterion == "gini" else -shares @ np.log2(shares)))


def gain(y, weights, criterion, branches):
    parts = sum(impurity(y[branches == b], weights[branches == b], criterion) for b in np.unique(branches))
    return impurity(y, weights, criterion) - parts


def every_test(keys, unordered, multiway):
    """Each way that one column can divide the rows, as a branch for each row."""
    blank = np.isnan(keys)
    codes = np.where(blank, -1, keys)
    if unordered and multiway:
        yield codes
    elif unordered:
        values = np.unique(codes)
        for size in range(1, len(values)):
            for group in combinations(values, size):
                yield np.isin(codes, group)
    else:
        for value in np.unique(keys[~blank]):
            yield keys <= value
            yield (keys <= value) | blank


def best_gain(table, rows, criterion, multiway=False, min_leaf=0):
    """None if no test divides the rows."""
    y, weights = table.targets[rows], table.row_weights[rows]
    gains = [
        gain(y, weights, criterion, branches)
        for index, column in enumerate(table.schema.columns)
        for branches in every_test(table.column(index)[rows], column.is_unordered, multiway)
        if len(sides := np.unique(branches)) > 1
        and min(weights[branches == side].sum() for side in sides) >= min_leaf
    ]
    return max(gains, default=None)


def subtrees(tree, node=0):
    """Every pruning of a small tree, as a list of its leaves."""
    yield [node]
    if tree.n_children[node]:
        left, right = tree.children(node)
        yield from (first + second for first in subtrees(tree, left) for second in subtrees(tree, right))


def random_frame(rng, n_rows, blanks=True):
    """Columns of every layout: many values, few, heavy ties, and categories."""
    frame = {
        "many": rng.normal(size=n_rows),
        "few": rng.integers(3, size=n_rows).astype(float),
        "tied": rng.integers(12, size=n_rows) / 4,
        "colour": rng.choice(["red", "green", "blue", "grey", "pink"], n_rows).astype(object),
        "flag": rng.choice(["on", "off"], n_rows, p=[0.8, 0.2]).astype(object),
    }
    for values in frame.values() if blanks else ():
        values[rng.random(n_rows) < rng.choice([0, 0.25])] = None
    return {name: values.tolist() for name, values in frame.items()}
