"""The multi-label tree and forest beside scikit-learn's, on six Mulan sets and on one very large table.

    python benchmarks/multilabel.py [tree] [forest] [large] [seeds]

The first three are the default. `seeds` repeats the accuracy with ten seeds, which takes longer.
"""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from harness import TABLES, best_time, geometric_mean, heading, print_setting, row
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier

import glasswood as gw
from glasswood.data.read import read_source

SETS = Path(os.environ.get("GLASSWOOD_MULTILABEL", TABLES.parent / "multilabel"))
NAMES = ["emotions", "scene", "yeast", "medical", "enron", "bibtex"]
OURS = {
    "tree": partial(gw.MultiLabelTree, 64, n_jobs=1),
    "forest": partial(gw.MultiLabelForest, 100, n_jobs=1),
}
PEERS = {
    "tree": {
        criterion: partial(DecisionTreeClassifier, criterion=criterion, max_leaf_nodes=64, random_state=0)
        for criterion in ("entropy", "gini")
    },
    "forest": {"gini": partial(RandomForestClassifier, 100, random_state=0)},
}


@cache
def split(name):
    """Training and test rows as matrices, sparse where the file is, with dense labels for scikit-learn."""
    if not (SETS / name).is_dir():
        sys.exit(f"{SETS / name} is absent. Set GLASSWOOD_MULTILABEL to a folder of Mulan's sets.")
    sources = [read_source(next((SETS / name).glob(f"{name}-{part}.arff*"))) for part in ("train", "test")]
    training = sources[0].training_table(None)
    columns = range(len(training.schema.columns))
    return [
        (table.keys if table.is_sparse else table.block(columns), table.labels.toarray())
        for table in (training, sources[1].encode(training.schema, with_target=True))
    ]


def micro_f1(fitted, name):
    X, Y = split(name)[1]
    return 100 * f1_score(Y, fitted.predict(X), average="micro")


def timed(make, name):
    seconds, fitted = best_time(lambda: make().fit(*split(name)[0]))
    return seconds, fitted


def compare(kind):
    peers = PEERS[kind]
    titles = [f"scikit-learn, {criterion}: {what}" for criterion in peers for what in ("F1", "ms", "ratio")]
    heading(f"The {kind}: micro F1, and the whole fit on one thread", "Set", "Leaves", "F1", "ms", *titles)
    scores, ratios = [], []
    for name in NAMES:
        OURS[kind]().fit(*(part[:50] for part in split(name)[0]))
        seconds, fitted = timed(OURS[kind], name)
        theirs = [timed(make, name) for make in peers.values()]
        scores.append([micro_f1(fitted, name), *(micro_f1(peer, name) for _, peer in theirs)])
        ratios.append([taken / seconds for taken, _ in theirs])
        cells = [f"{fitted.model_.n_leaves:,}", f"{scores[-1][0]:.1f}", f"{1000 * seconds:,.0f}"]
        for score, (taken, _) in zip(scores[-1][1:], theirs, strict=True):
            cells += [f"{score:.1f}", f"{1000 * taken:,.0f}", f"{taken / seconds:.1f}×"]
        row(name, *cells)
    ours, *others = np.mean(scores, axis=0)
    means = zip(others, map(geometric_mean, np.transpose(ratios)), strict=True)
    row(
        "Mean",
        "",
        f"{ours:.1f}",
        "",
        *(cell for f1, ratio in means for cell in (f"{f1:.1f}", "", f"{ratio:.1f}×")),
    )


def seeds():
    heading("Mean micro F1 over the six sets, with seeds 0 to 9", "Model", "Mean", "Lowest", "Highest")
    for kind, make in OURS.items():
        means = [
            np.mean([micro_f1(make(random_state=seed).fit(*split(name)[0]), name) for name in NAMES])
            for seed in range(10)
        ]
        row(kind, *(f"{pick(means):.1f}" for pick in (np.mean, min, max)))


def documents(n_rows, n_columns=100_000, n_labels=10_000, seed=0):
    """Rows of about 60 words and 3 labels. Both follow Zipf's law, and each label has 10 words of its own."""
    rng = np.random.default_rng(seed)

    def zipf(n_values, shape):
        return (n_values ** rng.random(shape)).astype(np.int32) - 1

    def matrix(places, width):
        rows = np.repeat(np.arange(n_rows, dtype=np.int32), places.shape[1])
        return sparse.csr_array((np.ones(places.size), (rows, places.ravel())), (n_rows, width))

    labels = zipf(n_labels, (n_rows, 3))
    own = (n_columns - 1 - 10 * labels[:, :, None] - rng.integers(0, 10, (n_rows, 3, 5))).reshape(n_rows, -1)
    words = np.hstack((own.astype(np.int32), zipf(n_columns, (n_rows, 50))))
    return matrix(words, n_columns), matrix(labels, n_labels).astype(bool)


def fit_large(max_leaves):
    """In a process of its own, whose peak includes the interpreter, the data and the predictions."""
    X, Y = documents(100_000)
    start = time.perf_counter()
    tree = gw.MultiLabelTree(max_leaves).fit(X, Y)
    seconds, score = time.perf_counter() - start, tree.score(*documents(10_000, seed=1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return tree.model_.n_leaves, f"{100 * score:.1f}", f"{seconds:.1f}", f"{peak / 1e9:.2f}"


def large():
    heading(
        "100,000 rows, 100,000 sparse columns, 10,000 labels",
        "max_leaves",
        "Leaves",
        "F1",
        "Seconds",
        "Peak GB",
    )
    gw.MultiLabelTree(2).fit(*documents(100))
    for max_leaves in (64, None):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            row(max_leaves, *pool.submit(fit_large, max_leaves).result())


if __name__ == "__main__":
    parts = {
        "tree": partial(compare, "tree"),
        "forest": partial(compare, "forest"),
        "large": large,
        "seeds": seeds,
    }
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {min(unknown)}. Choose from: {', '.join(parts)}.")
    print_setting("scikit-learn")
    # A child process starts with its parent's peak memory, so the large table goes first.
    for part in sorted(sys.argv[1:] or ["tree", "forest", "large"], key=lambda part: part != "large"):
        parts[part]()
