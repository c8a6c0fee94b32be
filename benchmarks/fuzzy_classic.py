"""Fuzzy ID3 and minimum ambiguity: `python benchmarks/fuzzy_classic.py [speed] [defaults] [growth]`.

`speed` takes fuzzydtree's times from `fuzzy.py`, on the same folds, and so heeds GLASSWOOD_PEER_RESULTS.
"""

import sys
import time
import tracemalloc
import warnings
from functools import partial

import fuzzy
from harness import generated, geometric_mean, heading, print_setting, row

import glasswood as gw

ESTIMATORS = {"Fuzzy ID3": gw.FuzzyID3Classifier, "minimum ambiguity": gw.MinAmbiguityClassifier}


def classic(estimator, X, y, **options):
    tree = estimator(n_jobs=1, **options).fit(X, y)
    return tree.predict, tree.model_.n_leaves


for title, estimator in ESTIMATORS.items():
    fuzzy.FITTERS[title] = partial(classic, estimator)
    fuzzy.FITTERS[f"{title}, depth 4"] = partial(classic, estimator, max_depth=4)


def speed():
    ours, names = [f"{title}, depth 4" for title in ESTIMATORS], fuzzy.class_tables()
    pairs = [(learner, "fuzzydtree") for learner in ours]
    fuzzy.compare("Accuracy (%) / leaves / ms to fit", names, pairs, with_time=True)
    heading("Times as fast as fuzzydtree", "learner", "geometric mean", "least")
    for learner in ours:
        seconds = [
            [fuzzy.measured(one, name)[:, 2].mean() for one in ("fuzzydtree", learner)] for name in names
        ]
        ratios = [theirs / own for theirs, own in seconds]
        row(learner, f"{geometric_mean(ratios):.0f}", f"{min(ratios):.0f}")


def defaults():
    fuzzy.compare("Accuracy (%) / leaves, by default", fuzzy.class_tables(), [tuple(ESTIMATORS)])


def growth():
    heading("Seconds / MB beyond the data / leaves, at depth 4 on 20 columns", "rows", *ESTIMATORS)
    for title in ESTIMATORS:
        fuzzy.warm_up(title)
    for n_rows in (10_000, 100_000, 1_000_000):
        X, y = generated(n_rows, 2)
        cells = []
        for estimator in ESTIMATORS.values():
            start = time.process_time()
            _, leaves = classic(estimator, X, y, max_depth=4)
            seconds = time.process_time() - start
            tracemalloc.start()
            classic(estimator, X, y, max_depth=4)
            cells.append(f"{seconds:.2f} / {tracemalloc.get_traced_memory()[1] / 1e6:.0f} / {leaves}")
            tracemalloc.stop()
        row(f"{n_rows:,}", *cells)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sections = [one for one in (speed, defaults, growth) if one.__name__ in sys.argv[1:] or not sys.argv[1:]]
    print_setting(*(("fuzzydtree",) if speed in sections else ()))
    for section in sections:
        section()
