"""Naive Bayes beside scikit-learn: python benchmarks/naive_bayes.py"""

import gzip
import json
import time
import warnings

import numpy as np
import polars as pl
from harness import TABLES, heading, print_setting, real_table, row
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import CategoricalNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

import glasswood as gw

ADULT_TRAINING_ROWS = 32_561


def cpu_time(work, runs):
    """The least processor time, which counts every thread."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def contest(name, ours, theirs, training, y, test, truth, runs=7):
    figures = []
    for estimator in (ours, theirs):
        fit, _ = cpu_time(lambda estimator=estimator: estimator.fit(training, y), runs)
        predict, answers = cpu_time(lambda estimator=estimator: estimator.predict(test), runs)
        figures.append((fit, predict, np.mean(answers == truth)))
    (fit, predict, accuracy), (their_fit, their_predict, their_accuracy) = figures
    row(
        name,
        f"{1000 * fit:.1f} / {1000 * their_fit:.1f}",
        f"{their_fit / fit:.1f}×",
        f"{1000 * predict:.1f} / {1000 * their_predict:.1f}",
        f"{their_predict / predict:.1f}×",
        f"{accuracy:.2%} / {their_accuracy:.2%}",
    )


def adult():
    X, y = real_table("adult")
    words = [name for name in X if X[name].dtype.kind not in "if"]
    # The peer takes no blanks, so both get a category in their place.
    X, cut = X.fillna("?"), ADULT_TRAINING_ROWS
    for name, frame in (
        ("8 columns of categories, pandas", X[words]),
        ("the same as Python strings", X[words].astype(object)),
        ("the same in Polars", pl.from_pandas(X[words])),
        ("all 14 columns, pandas", X),
    ):
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        peer = make_pipeline(encoder, CategoricalNB()) if frame.shape[1] == len(words) else Shifted(encoder)
        contest(f"adult, {name}", gw.NaiveBayesClassifier(), peer, frame[:cut], y[:cut], frame[cut:], y[cut:])


class Shifted:
    """CategoricalNB on numbers as well, of which the test rows have new ones."""

    def __init__(self, encoder):
        self.encoder, self.bayes = encoder, CategoricalNB()

    def fit(self, X, y):
        self.bayes.fit(self.encoder.fit_transform(X) + 1, y)

    def predict(self, X):
        return self.bayes.predict(self.encoder.transform(X) + 1)


def news(part):
    with gzip.open(TABLES.parent / f"text/fakebr-{part}.jsonl.gz", "rt", encoding="utf-8") as lines:
        items = list(map(json.loads, lines))
    veracity = [next(tag for tag in item["tags"] if tag.startswith("veracity")) for item in items]
    return [item["text"] for item in items], np.array(veracity)


def texts():
    (training, y), (test, truth) = news("train"), news("test")
    peer = make_pipeline(CountVectorizer(), MultinomialNB())
    contest("Fake.br, texts", gw.NaiveBayesClassifier(), peer, training, y, test, truth, runs=2)
    training, test = peer[0].transform(training), peer[0].transform(test)
    contest("Fake.br, sparse counts", gw.NaiveBayesClassifier(), MultinomialNB(), training, y, test, truth)


if __name__ == "__main__":
    warnings.simplefilter("ignore", gw.DataWarning)
    print_setting("scikit-learn", "pandas", "polars")
    heading("Glasswood / scikit-learn", "Data", "Fit, ms", "Speed", "Predict, ms", "Speed", "Accuracy")
    adult()
    texts()
