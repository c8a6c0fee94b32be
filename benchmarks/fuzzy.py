"""The tuned fuzzy tree beside the crisp default and two peers: `python benchmarks/fuzzy.py [SECTION...]`.

The peers take long. With GLASSWOOD_PEER_RESULTS naming a JSON file, their results are kept there and reused.
"""

import json
import os
import sys
import time
import warnings
from functools import cache, partial
from pathlib import Path

import numba
import numpy as np
import peers
from default_tree import folds, loss
from harness import (
    REGRESSION,
    generated,
    geometric_mean,
    heading,
    print_setting,
    real_table,
    row,
    table_paths,
)
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

import glasswood as gw

KEPT = os.environ.get("GLASSWOOD_PEER_RESULTS")
ROWS_FOR_ONE_FOLD = 5000
"""On a larger table the comparison with the peers uses the first fold alone."""
ROWS_FOR_ONE_REPEAT = 2000
"""A smaller table's folds are drawn five times. The comparison with the peers uses the first five folds."""


def crisp(X, y, max_leaves=None):
    tree = (gw.TreeRegressor if peers.is_regression(y) else gw.TreeClassifier)(max_leaves, n_jobs=1).fit(X, y)
    return tree.predict, tree.model_.n_leaves


def fuzzy(X, y, max_leaves=None):
    estimator = gw.FuzzyTreeRegressor if peers.is_regression(y) else gw.FuzzyTreeClassifier
    tree = estimator(max_leaves, n_jobs=1).fit(X, y)
    return tree.predict, tree.model_.n_leaves


def fuzzydtree(X, y):
    """It takes blanks as they are, and categories as codes."""
    from fuzzydtree import FuzzyTreeClassifier

    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=50)
    encoder = peers.text_encoder(codes).fit(X)
    text = list(range(X.select_dtypes(exclude="number").shape[1]))
    tree = FuzzyTreeClassifier(max_depth=4, categorical_features=text or None, random_state=0)
    tree.fit(encoder.transform(X).astype(float), y)
    return lambda rows: tree.predict(encoder.transform(rows).astype(float)), tree.n_leaves_


def ferl(X, y):
    """It takes numbers alone, so text is one-hot and a blank is the median."""
    from ex_fuzzy.ferl import FERL

    one_hot = peers.text_encoder(OneHotEncoder(handle_unknown="ignore", max_categories=50))
    rules = FERL(max_rules=16, random_state=0)
    pipeline = make_pipeline(one_hot, SimpleImputer(strategy="median"), rules).fit(X, y)
    return pipeline.predict, rules.n_rules()


FITTERS = {
    "crisp": crisp,
    "fuzzy": fuzzy,
    "crisp 16": partial(crisp, max_leaves=16),
    "fuzzy 16": partial(fuzzy, max_leaves=16),
    "fuzzydtree": fuzzydtree,
    "FERL": ferl,
}
PEERS = ["fuzzydtree", "FERL"]
AGAINST_CRISP = [("fuzzy", "crisp"), ("fuzzy 16", "crisp 16")]


@cache
def warm_up(learner):
    FITTERS[learner](*(part[:200] for part in real_table("credit-g")))


@cache
def measured(learner, name):
    """A row a fold: accuracy or R² in percent, leaves, and seconds of processor time."""
    kept = json.loads(Path(KEPT).read_text()) if KEPT and Path(KEPT).exists() else {}
    if (key := f"{learner} on {name}") in kept:
        return np.array(kept[key])
    warm_up(learner)
    X, y = real_table(name)
    y, results = y.astype(float) if name in REGRESSION else y, []
    splits = [
        split for seed in range(1, 6 if len(y) < ROWS_FOR_ONE_REPEAT else 2) for split in folds(y, seed)
    ]
    if learner in PEERS:
        splits = splits[: 1 if len(y) > ROWS_FOR_ONE_FOLD else 5]
    for training, test in splits:
        start = time.process_time()
        predict, leaves = FITTERS[learner](X.iloc[training], y[training])
        seconds = time.process_time() - start
        missed = loss(predict(X.iloc[test]), y[test]) / (y.var() if name in REGRESSION else 1)
        results.append((100 * (1 - missed), int(leaves), seconds))
    if KEPT and learner in PEERS:
        Path(KEPT).write_text(json.dumps(kept | {key: results}))
    return np.array(results)


def compare(title, names, pairs, with_time=False):
    learners = list(dict.fromkeys(learner for pair in pairs for learner in pair))

    def cell(score, leaves, seconds):
        return f"{score:.2f} / {leaves:.1f}" + f" / {1000 * seconds:,.0f}" * with_time

    heading(title, "table", *learners)
    results = []
    for name in names:
        own = [measured(learner, name) for learner in learners]
        results.append([one[: min(map(len, own))].mean(axis=0) for one in own])
        row(name, *(cell(*one) for one in results[-1]))
    means = ((own[0].mean(), *map(geometric_mean, own[1:])) for own in np.transpose(results, (1, 2, 0)))
    row("mean", *(f"**{cell(*mean)}**" for mean in means))
    scores = np.array(results)[:, :, 0]
    for ours, theirs in pairs:
        gains = scores[:, learners.index(ours)] - scores[:, learners.index(theirs)]
        error, wins, losses = (
            gains.std(ddof=1) / np.sqrt(len(gains)),
            (gains > 0.01).sum(),
            (gains < -0.01).sum(),
        )
        print(f"\n{ours} against {theirs}: {gains.mean():+.2f} ± {error:.2f}, {wins} wins, {losses} losses")


def class_tables():
    return [name for name in table_paths() if name not in REGRESSION]


def classification():
    compare("Accuracy (%) / leaves", class_tables(), AGAINST_CRISP)


def regression():
    compare("R² (%) / leaves", REGRESSION, AGAINST_CRISP)


def others():
    # One fit of FERL to the letter table takes more than four minutes.
    names = [name for name in class_tables() if name != "letter"]
    compare(
        "Accuracy (%) / rules / ms to fit",
        names,
        [("fuzzy 16", peer) for peer in PEERS],
        with_time=True,
    )


def scale():
    heading("Seconds to fit 16 leaves on 20 columns", "rows", "crisp", "fuzzy")
    warm_up("fuzzy")
    for n_rows in (10_000, 100_000, 1_000_000):
        X, y = generated(n_rows, 2)
        times = []
        for fit in (crisp, fuzzy):
            start = time.process_time()
            fit(X, y, 16)
            times.append(f"{time.process_time() - start:.2f}")
        row(f"{n_rows:,}", *times)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    numba.set_num_threads(1)
    sections = [one for one in (classification, regression, others, scale) if one.__name__ in sys.argv[1:]]
    sections = sections or [classification, regression, others, scale]
    print_setting(*(("fuzzydtree", "ex-fuzzy") if others in sections else ()))
    for section in sections:
        section()
