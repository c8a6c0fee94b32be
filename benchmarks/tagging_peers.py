"""The taggers that Glasswood is measured against. Each trains from raw text on one thread.

A trained peer is a function from texts to each text's best ten tags with their scores.
"""

import os
import re
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import MultiLabelBinarizer

LIMIT = 10


def _matrices(texts, tags):
    vectoriser, binariser = TfidfVectorizer(sublinear_tf=True), MultiLabelBinarizer(sparse_output=True)
    return vectoriser, vectoriser.fit_transform(texts), binariser, binariser.fit_transform(tags)


def _named(rankings, names):
    return [[(names[tag], score) for tag, score in ranking] for ranking in rankings]


@contextmanager
def _silence():
    """Omikuji writes its progress from Rust."""
    sys.stdout.flush()
    kept = os.dup(1), os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1), os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept[0], 1), os.dup2(kept[1], 2)


def linear_svc(texts, tags):
    from sklearn.svm import LinearSVC

    vectoriser, X, binariser, Y = _matrices(texts, tags)
    Y = Y.tocsc()
    models = [LinearSVC().fit(X, Y[:, [tag]].toarray().ravel()) for tag in range(Y.shape[1])]
    weights = np.vstack([model.coef_ for model in models]).T.copy()
    biases = np.concatenate([model.intercept_ for model in models])

    def suggest(texts):
        margins = vectoriser.transform(texts) @ weights + biases
        best = np.argsort(-margins, axis=1)[:, :LIMIT]
        pairs = (zip(own, row[own], strict=True) for own, row in zip(best, margins, strict=True))
        return _named(pairs, binariser.classes_)

    return suggest


def napkinxc(texts, tags):
    from napkinxc.models import PLT

    vectoriser, X, binariser, Y = _matrices(texts, tags)
    folder = tempfile.TemporaryDirectory()
    model = PLT(folder.name, threads=1, seed=0)
    model.fit(X, Y.tolil().rows.tolist())

    def suggest(texts, folder=folder):
        return _named(model.predict_proba(vectoriser.transform(texts), top_k=LIMIT), binariser.classes_)

    return suggest


def omikuji(texts, tags):
    from omikuji import Model
    from sklearn.datasets import dump_svmlight_file

    vectoriser, X, binariser, Y = _matrices(texts, tags)
    with tempfile.TemporaryDirectory() as folder, _silence():
        with open(path := Path(folder, "train.txt"), "wb") as file:
            file.write(f"{X.shape[0]} {X.shape[1]} {Y.shape[1]}\n".encode())
            dump_svmlight_file(X, Y, file, multilabel=True)
        model = Model.train_on_data(str(path), n_threads=1)
    model.init_prediction_thread_pool(1)

    def suggest(texts):
        rows = vectoriser.transform(texts).tolil()
        pairs = (list(zip(*row, strict=True)) for row in zip(rows.rows, rows.data, strict=True))
        return _named((model.predict(row, top_k=LIMIT) for row in pairs), binariser.classes_)

    return suggest


def fasttext(texts, tags, **settings):
    from fasttext import train_supervised

    def words(text):
        return " ".join(re.findall(r"\w+", text.lower()))

    with tempfile.TemporaryDirectory() as folder:
        lines = (
            " ".join([*(f"__label__{tag}" for tag in own), words(text)])
            for text, own in zip(texts, tags, strict=True)
        )
        (path := Path(folder, "train.txt")).write_text("\n".join(lines), "utf-8")
        model = train_supervised(str(path), thread=1, verbose=0, **settings)

    def suggest(texts):
        found = zip(*model.predict(list(map(words, texts)), k=LIMIT), strict=True)
        return [[(tag[9:], score) for tag, score in zip(*pair, strict=True)] for pair in found]

    return suggest


PEERS = {
    "LinearSVC": linear_svc,
    "napkinXC": napkinxc,
    "Omikuji": omikuji,
    "fastText, defaults": fasttext,
    "fastText, 25 epochs": lambda texts, tags: fasttext(texts, tags, loss="ova", lr=0.5, epoch=25),
}
