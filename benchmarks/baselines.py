"""Linear models, kernel machines and perceptrons beside scikit-learn: python benchmarks/baselines.py

The peer is the same kind of model at its defaults, behind the usual imputing, scaling and one-hot steps.
"""

import time
import warnings
from collections import defaultdict

import numpy as np
from harness import REGRESSION, generated, heading, print_setting, real_table, row
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, r2_score
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

import glasswood as gw

CLASSIFICATION = ["credit-g", "diabetes", "heart-c", "ionosphere", "vote", "soybean", "segment", "sick"]
MOST_ROWS = 4_200
FOLDS = 3


def prepared(estimator):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return make_pipeline(columns, estimator)


def on_scaled_target(estimator):
    return prepared(TransformedTargetRegressor(estimator, transformer=StandardScaler()))


CLASSIFIERS = {
    "linear": (gw.LinearClassifier(), prepared(LogisticRegression(max_iter=1000))),
    "svm": (gw.SVMClassifier(), prepared(CalibratedClassifierCV(SVC(), ensemble=False))),
    "mlp": (gw.MLPClassifier(), prepared(MLPClassifier(random_state=0))),
}
REGRESSORS = {
    "linear": (gw.LinearRegressor(), prepared(LinearRegression())),
    "svm": (gw.SVMRegressor(), on_scaled_target(SVR())),
    "mlp": (gw.MLPRegressor(), on_scaled_target(MLPRegressor(random_state=0))),
}


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def cross_validated(estimator, X, y, is_number):
    """The scores, and the seconds of fitting and of predicting."""
    folds = (KFold if is_number else StratifiedKFold)(FOLDS, shuffle=True, random_state=0)
    answers, rows, seconds = [], [], np.zeros(2)
    for training, held in folds.split(X, y):
        fitted, fitting = timed(clone(estimator).fit, X.iloc[training], y[training])
        own, predicting = timed(fitted.predict if is_number else fitted.predict_proba, X.iloc[held])
        answers, rows, seconds = [*answers, own], [*rows, held], seconds + np.array([fitting, predicting])
    answers, truth = np.concatenate(answers), y[np.concatenate(rows)]
    if is_number:
        return [r2_score(truth, answers), *seconds]
    accuracy = np.mean(fitted.classes_[answers.argmax(axis=1)] == truth)
    return [accuracy, log_loss(truth, answers), abs(answers.max(axis=1).mean() - accuracy), *seconds]


def compare(names, learners):
    figures = defaultdict(list)
    for name in names:
        X, y = real_table(name)
        rows = np.random.default_rng(0).permutation(len(y))[:MOST_ROWS]
        X, y = X.iloc[rows].drop(columns="car_name", errors="ignore").dropna(axis=1, how="all"), y[rows]
        for learner, pair in learners.items():
            figures[learner].append([cross_validated(own, X, y, name in REGRESSION) for own in pair])
    for learner, own in figures.items():
        ours, theirs = np.mean(own, axis=0)
        scores = (f"{a:.3f} / {b:.3f}" for a, b in zip(ours[:-2], theirs[:-2], strict=True))
        row(learner, *scores, *(f"{ratio:.1f}×" for ratio in theirs[-2:] / ours[-2:]))


def least_squares():
    X, y = generated(500_000, 0)
    ours, theirs = (
        min(timed(own.fit, X, y)[1] for _ in range(2)) for own in (gw.LinearRegressor(), LinearRegression())
    )
    print(
        f"\nLeast squares on 500,000 × 20: {ours:.2f} s with standard errors, against {theirs:.2f} s without."
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_setting("scikit-learn")
    print(f"\nMeans over tables of at most {MOST_ROWS:,} rows, by {FOLDS} folds. Glasswood / scikit-learn.")
    speeds = ("Speed of fit", "Speed of predict")
    heading(", ".join(CLASSIFICATION), "Model", "Accuracy", "Log loss", "Confidence gap", *speeds)
    compare(CLASSIFICATION, CLASSIFIERS)
    heading(", ".join(REGRESSION), "Model", "R²", *speeds)
    compare(REGRESSION, REGRESSORS)
    least_squares()
