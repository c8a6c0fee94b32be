"""One unpruned tree from each library, fitted from the user's frame or array.

Each function takes the data, a depth limit and a thread count, and returns a function that predicts and the
number of leaves, the latter lazily so that it is not timed.
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import glasswood as gw

WEKA = Path("/usr/share/java/weka.jar")


def is_regression(y):
    return y.dtype.kind == "f"


def has_text(X):
    return isinstance(X, pd.DataFrame) and X.select_dtypes("number").shape[1] < X.shape[1]


def text_encoder(encoder):
    text = make_column_selector(dtype_exclude="number")
    return make_column_transformer((encoder, text), remainder="passthrough", sparse_threshold=0)


def glasswood(X, y, depth, threads, weights=None):
    estimator = gw.CARTRegressor if is_regression(y) else gw.CARTClassifier
    tree = estimator(max_depth=depth, prune=False, n_jobs=threads).fit(X, y, weights)
    return tree.predict, lambda: tree.model_.n_leaves


def scikit_learn(X, y, depth, threads, weights=None):
    """Text becomes ordinal codes, the encoding with which scikit-learn is quickest."""
    tree = (DecisionTreeRegressor if is_regression(y) else DecisionTreeClassifier)(
        max_depth=depth, random_state=0
    )
    if not has_text(X):
        return tree.fit(X, y, weights).predict, tree.get_n_leaves
    encoder = text_encoder(OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1))
    return make_pipeline(encoder, tree).fit(X, y).predict, tree.get_n_leaves


def ydf(X, y, depth, threads, defaults=False):
    import ydf

    def columns(data):
        if isinstance(data, pd.DataFrame):
            return data.astype(dict.fromkeys(data.select_dtypes(exclude="number"), object))
        return {f"x{index}": column for index, column in enumerate(data.T)}

    task = ydf.Task.REGRESSION if is_regression(y) else ydf.Task.CLASSIFICATION
    unpruned = {"max_depth": -1 if depth is None else depth + 1, "min_examples": 1, "validation_ratio": 0.0}
    learner = ydf.CartLearner("target", task=task, num_threads=threads, **({} if defaults else unpruned))
    data = columns(X)
    data["target"] = y
    model = learner.train(data, verbose=0)

    def predict(rows):
        if is_regression(y):
            return model.predict(columns(rows))
        return model.predict_class(columns(rows)).astype(y.dtype)

    return predict, lambda: (model.num_nodes() + 1) // 2


def lightgbm(X, y, depth, threads):
    """One regression tree on the class number: its quickest, though a good one only for 2 classes."""
    import lightgbm

    options = {"objective": "l2", "learning_rate": 1, "min_data_in_leaf": 1, "verbose": -1}
    limits = {"max_depth": depth or -1, "num_leaves": 2 ** (depth or 15), "num_threads": threads}
    model = lightgbm.train(options | limits, lightgbm.Dataset(X, y), 1)
    return lambda rows: model.predict(rows).round(), lambda: int(model.predict(X, pred_leaf=True).max()) + 1


def xgboost(X, y, depth, threads):
    """As for LightGBM."""
    import xgboost

    options = {"eta": 1, "lambda": 0, "max_depth": depth or 0, "nthread": threads}
    model = xgboost.train(options, xgboost.QuantileDMatrix(X, y, nthread=threads), 1)
    return lambda rows: model.inplace_predict(rows).round(), lambda: model.get_dump()[0].count("leaf")


def onedal(X, y, depth, threads):
    """A forest of one binned tree, on all rows and columns."""
    import daal4py

    daal4py.daalinit(threads)
    n_classes = int(y.max()) + 1
    model = (
        daal4py.decision_forest_classification_training(
            n_classes,
            method="hist",
            nTrees=1,
            featuresPerNode=X.shape[1],
            maxTreeDepth=depth or 0,
            bootstrap=False,
            minBinSize=1,
        )
        .compute(X, y[:, None].astype(float))
        .model
    )
    predictor = daal4py.decision_forest_classification_prediction(n_classes)
    return (
        lambda rows: predictor.compute(rows, model).prediction.ravel(),
        lambda: daal4py.getTreeState(model, 0, n_classes).leaf_count,
    )


def j48(X, y, training, test):
    """Weka's own build time, its leaves, and its accuracy on the test rows."""
    if not (WEKA.exists() and shutil.which("java")):
        raise SystemExit("J48 needs Java and Debian's weka package.")
    frame = X.assign(target=y.astype(str))
    header = ["@relation data"]
    for index, name in enumerate(frame):
        kind = "numeric"
        if not pd.api.types.is_numeric_dtype(frame[name]) or frame[name].dtype == bool:
            codes, values = pd.factorize(frame[name], sort=True)
            frame[name] = np.where(codes < 0, None, codes)
            kind = "{" + ",".join(map(str, range(len(values)))) + "}"
        header.append(f"@attribute a{index} {kind}")
    with tempfile.TemporaryDirectory() as folder:
        for part, rows in (("training", training), ("test", test)):
            cells = frame.iloc[rows].to_csv(index=False, header=False, na_rep="?")
            Path(folder, f"{part}.arff").write_text("\n".join([*header, "@data", cells]))
        command = [
            "java",
            "-cp",
            WEKA,
            "weka.classifiers.trees.J48",
            "-t",
            "training.arff",
            "-T",
            "test.arff",
        ]
        printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    patterns = (
        r"build model: ([\d.]+)",
        r"Number of Leaves\s*:\s*(\d+)",
        r"Correctly Classified \D+\d+\s+([\d.]+)",
    )
    seconds, leaves, percent = (float(re.findall(pattern, printed)[-1]) for pattern in patterns)
    return seconds, int(leaves), percent / 100
