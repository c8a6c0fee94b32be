"""Bayesian networks: speed beside pyAgrum's own engine, the search for a hidden variable, and accuracy.

python benchmarks/networks.py [speed] [hidden] [accuracy]

Only the first runs by default. The others take a minute or two each.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import pyagrum as gum
from harness import best_time, heading, print_setting, real_table, row
from sklearn.model_selection import KFold

import glasswood as gw

DISEASE = Path(__file__).parents[1] / "examples/disease.bif"
SYMPTOMS = {"pain", "breathless", "fatigue"}
TABLES = [
    "vote",
    "soybean",
    "credit-g",
    "diabetes",
    "heart-c",
    "colic",
    "anneal",
    "kr-vs-kp",
    "segment",
    "adult",
]
SEEDS = range(10)


def blanked(frame, share):
    gone = np.random.default_rng(99).random(frame.shape) < share
    return pl.DataFrame([series.set(pl.Series(own), None) for series, own in zip(frame, gone.T, strict=True)])


def speed():
    heading("Rows a second, on one thread", "Task", "Glasswood", "pyAgrum", "Ratio")
    gum.setNumberOfThreads(1)
    model, network = gw.read_bif(DISEASE, "disease"), gum.loadBN(str(DISEASE))
    engine = gum.LazyPropagation(network)
    engine.addTarget("disease")

    def one_by_one(rows):
        for given in rows:
            engine.setEvidence({name: value for name, value in given.items() if value is not None})
            engine.posterior("disease")

    def compare(task, ours, theirs):
        row(task, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:,.0f}×")

    rows = model.sample(100_000).drop("disease")
    for task, frame in (("Predict, no blanks", rows), ("Predict, 30% blanks", blanked(rows, 0.3))):
        few = frame.head(1000).to_dicts()
        ours = len(frame) / best_time(lambda frame=frame: model.predict_proba(frame))[0]
        compare(task, ours, len(few) / best_time(lambda few=few: one_by_one(few))[0])

    rows = rows.head(2000)
    options = {"edges": model.edges, "hidden_variables": {"disease": 3}}
    ours = best_time(lambda: gw.learn_network(rows, **options))[0]
    with tempfile.TemporaryDirectory() as folder:
        rows.with_columns(disease=pl.lit("?")).write_csv(path := f"{folder}/rows.csv")
        learner = gum.BNLearner(path, network, ["?"])
    learner.useSmoothingPrior().useEM(1e-12).EMsetMaxIter(10)
    theirs = best_time(lambda: learner.learnParameters(network), 0.1)[0]
    compare("EM: 10 restarts to the end, against 10 rounds", len(rows) / ours, len(rows) / theirs)


def hidden():
    columns = ("Found", "With 3 states", "With the true edges", "Proposed with the column present", "Seconds")
    heading(f"The dropped disease, on {len(SEEDS)} seeds", "Rows", *columns)
    truth = gw.read_bif(DISEASE)
    true_edges = {tuple(name.replace("disease", "hidden1") for name in edge) for edge in truth.edges}
    for n_rows in (1000, 10_000):
        samples, start = [truth.sample(n_rows, seed) for seed in SEEDS], time.process_time()
        models = [gw.learn_network(rows.drop("disease"), find_hidden=True) for rows in samples]
        seconds = (time.process_time() - start) / len(SEEDS)
        found = [one for one in models if {("hidden1", name) for name in SYMPTOMS} <= set(one.edges)]
        row(
            f"{n_rows:,}",
            len(found),
            sum(len(one.states["hidden1"]) == 3 for one in found),
            sum(set(one.edges) == true_edges for one in found),
            sum(bool(gw.learn_network(rows, find_hidden=True).hidden) for rows in samples),
            f"{seconds:.1f}",
        )

    proposed = [
        bool(gw.learn_network(unconfounded(seed), find_hidden=True).hidden) for seed in range(100, 120)
    ]
    print(f"\nProposed for {sum(proposed)} of {len(proposed)} random networks that have none.")


def unconfounded(seed, n_rows=3000):
    """Rows of eight variables with two or three states, most with two parents, and random tables."""
    random, n_states, columns = np.random.default_rng(seed), 2 + seed % 2, []
    for place in range(8):
        parents = [columns[at] for at in random.choice(place, 2, replace=False)] if place > 1 else []
        table = random.dirichlet([0.5] * n_states, [n_states] * len(parents))
        columns.append((random.random((n_rows, 1)) > table[tuple(parents)].cumsum(axis=-1)).sum(axis=1))
    return np.column_stack(columns)


def accuracy():
    shapes = (None, "search", "augmented", "naive")
    heading("Accuracy, 3-fold cross-validation", "Table", "Default", *shapes[1:], "Seconds a default fit")
    scores = []
    for name in TABLES:
        X, y = real_table(name)
        right, seconds = dict.fromkeys(shapes, 0), dict.fromkeys(shapes, 0.0)
        for train, test in KFold(3, shuffle=True, random_state=0).split(X):
            for shape in shapes:
                start = time.process_time()
                network = gw.BayesianNetwork(shape).fit(X.iloc[train], y[train])
                seconds[shape] += time.process_time() - start
                right[shape] += (network.predict(X.iloc[test]) == y[test]).sum()
        scores.append([100 * right[shape] / len(y) for shape in shapes])
        row(name, *(f"{score:.1f}" for score in scores[-1]), f"{seconds[None] / 3:.2f}")
    row("Mean", *(f"{score:.1f}" for score in np.mean(scores, axis=0)), "")


if __name__ == "__main__":
    warnings.simplefilter("ignore", gw.DataWarning)
    print_setting("pyagrum")
    for part in sys.argv[1:] or ["speed"]:
        {"speed": speed, "hidden": hidden, "accuracy": accuracy}[part]()
