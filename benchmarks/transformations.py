"""The multi-label transformations, folds and ARFF reader, beside their peers.

    python benchmarks/transformations.py             # speed, and the evenness of folds
    python benchmarks/transformations.py accuracy    # micro F1 on the published test files

The folds' peer is the package iterative-stratification.
"""

import gzip
import os
import sys
from pathlib import Path

import numpy as np
from harness import TABLES, best_time, heading, print_setting, row
from sklearn import multioutput
from sklearn.externals import _arff as liac_arff
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

import glasswood as gw
from glasswood.data.read import read_source

FOLDER = Path(os.environ.get("GLASSWOOD_MULTILABEL", TABLES.parent / "multilabel"))
SETS = ["emotions", "scene", "yeast", "medical", "enron"]


def path_of(name, part):
    found = sorted(FOLDER.glob(f"{name}/{name}-{part}.arff*"))
    return (
        found[0] if found else sys.exit(f"Set GLASSWOOD_MULTILABEL to a folder that holds Mulan's {name}/.")
    )


def split(name):
    training = read_source(path_of(name, "train")).training_table(None)
    test = read_source(path_of(name, "test")).encode(training.schema, with_target=True)
    every = range(len(training.schema.columns))
    return [
        (one.keys if one.is_sparse else one.block(every), one.labels.toarray()) for one in (training, test)
    ]


def accuracy():
    ours = {
        "Binary relevance": gw.BinaryRelevance(),
        "Label powerset": gw.LabelPowerset(),
        "Label powerset, `min_set=3`": gw.LabelPowerset(min_set=3),
        "Chain": gw.ClassifierChain(),
        "Chain, `max_links=2`": gw.ClassifierChain(max_links=2),
        "RAkEL": gw.RAkEL(),
    }
    member = DecisionTreeClassifier(random_state=0)
    theirs = {
        "scikit-learn, a tree for each label": multioutput.MultiOutputClassifier(member),
        "scikit-learn, a chain of trees": multioutput.ClassifierChain(member),
    }
    splits = [split(name) for name in SETS]
    heading("Micro F1 on the published test files, with default trees", "Method", *SETS, "Mean")
    for title, estimator in (ours | theirs).items():
        scores = [
            100 * f1_score(truth, estimator.fit(*training).predict(rows), average="micro")
            for training, (rows, truth) in splits
        ]
        row(title, *(f"{score:.1f}" for score in (*scores, np.mean(scores))))


def speed():
    ours, theirs = gw.CARTClassifier(prune=False, n_jobs=1), DecisionTreeClassifier(random_state=0)
    pairs = [
        (gw.BinaryRelevance(ours, threshold=0.5), multioutput.MultiOutputClassifier(theirs)),
        (gw.ClassifierChain(ours, threshold=0.5), multioutput.ClassifierChain(theirs)),
    ]
    heading(
        "Seconds to fit unpruned CART on one thread, and times scikit-learn's speed",
        "Set",
        "Binary relevance",
        "Chain",
    )
    pairs[0][0].fit(*split(SETS[0])[0])  # Loads the compiled code.
    for name in SETS:
        training = split(name)[0]
        times = [
            [best_time(lambda one=one, data=training: one.fit(*data), 0.5)[0] for one in pair]
            for pair in pairs
        ]
        row(name, *(f"{own:.3f} ({other / own:.1f}×)" for own, other in times))


def folds():
    from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

    splitters = {
        "Glasswood": gw.label_folds,
        "iterative-stratification": lambda y: list(
            MultilabelStratifiedKFold(5, shuffle=True, random_state=0).split(y, y)
        ),
        "At random": lambda y: list(KFold(5, shuffle=True, random_state=0).split(y)),
    }
    heading(
        "Five folds: mean standard deviation of a label's rows across them, and seconds", "Set", *splitters
    )
    for name in [*SETS, "bibtex"]:
        labels, cells = split(name)[0][1], []
        for splitter in splitters.values():
            seconds, splits = best_time(lambda one=splitter, y=labels: one(y), 0.2)
            counts = [labels[held].sum(axis=0) for _, held in splits]
            cells.append(f"{np.std(counts, axis=0).mean():.2f} ({seconds:.4f})")
        row(name, *cells)


def reading():
    heading("Seconds to read sparse ARFF", "Set", "Glasswood", "liac-arff")
    for name in ("enron", "bibtex"):
        path = path_of(name, "train")
        own = best_time(lambda path=path: read_source(path).training_table(None))[0]
        other = best_time(
            lambda path=path: liac_arff.loads(
                gzip.decompress(path.read_bytes()).decode(), True, liac_arff.COO
            )
        )[0]
        row(name, f"{own:.3f}", f"{other:.3f}")


if __name__ == "__main__":
    print_setting("scikit-learn")
    for measure in [accuracy] if sys.argv[1:] == ["accuracy"] else [speed, folds, reading]:
        measure()
