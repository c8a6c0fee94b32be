"""The default tree beside its peers: `python benchmarks/default_tree.py [SECTION...]`."""

import sys
import time
import warnings
from functools import partial

import numpy as np
import peers
from harness import REGRESSION, geometric_mean, heading, print_setting, real_table, row, table_paths
from sklearn.model_selection import KFold, RepeatedStratifiedKFold, StratifiedKFold
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import glasswood as gw

SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 512, 1024, 2048)


def folds(y, seed):
    return (KFold if peers.is_regression(y) else StratifiedKFold)(5, shuffle=True, random_state=seed).split(
        y, y
    )


def loss(predicted, y):
    return ((predicted - y) ** 2).mean() if peers.is_regression(y) else (predicted != y).mean()


def glasswood(X, y, max_leaves=None, **options):
    estimator = gw.TreeRegressor if peers.is_regression(y) else gw.TreeClassifier
    tree = estimator(max_leaves, n_jobs=1, **options).fit(X, y)
    return tree.predict, lambda: tree.model_.n_leaves


def scikit_learn(X, y, max_leaves=None, loss=loss, **options):
    """Text is one-hot, encoded once. The size is the smallest within half a standard error of the best."""
    encoder = peers.text_encoder(OneHotEncoder(handle_unknown="ignore", max_categories=50)).fit(X)
    matrix = encoder.transform(X).astype(np.float32)

    def fit(rows, size):
        estimator = DecisionTreeRegressor if peers.is_regression(y) else DecisionTreeClassifier
        return estimator(max_leaf_nodes=size, random_state=0, **options).fit(matrix[rows], y[rows])

    if max_leaves is None:
        # Sizes past the full tree's would only repeat it.
        sizes = SIZES[: np.searchsorted(SIZES, fit(slice(None), None).get_n_leaves()) + 1]
        losses = np.array(
            [[loss(fit(a, size).predict(matrix[b]), y[b]) for size in sizes] for a, b in folds(y, 0)]
        )
        mean, error = losses.mean(axis=0), losses.std(axis=0, ddof=1) / np.sqrt(len(losses))
        max_leaves = sizes[np.argmax(mean <= mean.min() + error[mean.argmin()] / 2)]
    tree = fit(slice(None), max_leaves)
    return lambda rows: tree.predict(encoder.transform(rows)), tree.get_n_leaves


def measure(fit, X, y, training, test):
    """Accuracy or R² in percent, leaves and seconds."""
    if fit is peers.j48:
        seconds, leaves, accuracy = peers.j48(X, y, training, test)
        return 100 * accuracy, leaves, max(seconds, 0.001)
    start = time.perf_counter()
    predict, leaves = fit(X.iloc[training], y[training])
    seconds = time.perf_counter() - start
    return (
        100 * (1 - loss(predict(X.iloc[test]), y[test]) / (y.var() if peers.is_regression(y) else 1)),
        leaves(),
        seconds,
    )


def compare(title, names, with_j48):
    fitters = {"glasswood": glasswood, "scikit-learn, size by CV": scikit_learn}
    for size in (8, 16):
        fitters[f"glasswood {size}"] = partial(glasswood, max_leaves=size)
        fitters[f"scikit-learn {size}"] = partial(scikit_learn, max_leaves=size)
    fitters["YDF"] = partial(peers.ydf, depth=None, threads=1, defaults=True)
    fitters |= {"J48": peers.j48} if with_j48 else {}
    heading(title, "table", *fitters, "speed against the search")
    results = []
    for name in names:
        X, y = real_table(name)
        y = y.astype(float) if name in REGRESSION else y
        splits = [fold for seed in range(1, 4 if len(y) < 500 else 2) for fold in folds(y, seed)]
        results.append(
            [np.mean([measure(fit, X, y, *fold) for fold in splits], axis=0) for fit in fitters.values()]
        )
        ours, theirs = results[-1][:2]
        row(
            name,
            *(f"{score:.1f} / {leaves:.0f}" for score, leaves, _ in results[-1]),
            f"{theirs[2] / ours[2]:.1f}×",
        )
    score, leaves, seconds = np.transpose(results)
    means = (
        f"**{own.mean():.2f} / {geometric_mean(size):.1f}**" for own, size in zip(score, leaves, strict=True)
    )
    row("mean", *means, f"**{geometric_mean(seconds[1] / seconds[0]):.1f}×**")


def classification():
    compare(
        "Accuracy (%) / leaves", [name for name in table_paths() if name not in REGRESSION], with_j48=True
    )


def regression():
    compare("R² (%) / leaves", REGRESSION, with_j48=False)


def credit():
    def cost(predicted, y):
        return ((predicted != y) * np.where(y == "bad", 5, 1)).mean()

    X, y = real_table("credit-g")
    heading("German credit, 5 × 10-fold", "learner", "cost a customer", "leaves")
    for name, fit in (
        ("glasswood", partial(glasswood, costs={"bad": 5})),
        (
            "scikit-learn, class-weighted, size by CV",
            partial(scikit_learn, loss=cost, class_weight={"bad": 5, "good": 1}),
        ),
    ):
        results = []
        for training, test in RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=1).split(X, y):
            predict, leaves = fit(X.iloc[training], y[training])
            results.append((cost(predict(X.iloc[test]), y[test]), leaves()))
        row(name, *(f"{figure:.3g}" for figure in np.mean(results, axis=0)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_setting("scikit-learn", "ydf")
    glasswood(*real_table("credit-g"))
    for section in (classification, regression, credit):
        if section.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            section()
