"""Timing, tables of results, and the data that the benchmarks share."""

import gc
import os
import platform
import sys
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_regression

TABLES = Path(os.environ.get("GLASSWOOD_TABLES", Path(__file__).parents[2] / "shared/data/tables"))
REGRESSION = ["abalone", "auto-mpg", "california-housing"]
LEAKS = {"titanic": ["boat", "body"]}


def table_paths():
    if not TABLES.is_dir():
        sys.exit(f"{TABLES} is absent. Set GLASSWOOD_TABLES to a folder of CSV files with the target last.")
    return {path.name.split(".")[0]: path for path in sorted(TABLES.glob("*.csv*"))}


def real_table(name):
    frame = pd.read_csv(table_paths()[name], keep_default_na=False, na_values=[""], low_memory=False)
    frame = frame.drop(columns=LEAKS.get(name, []))
    return frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()


def generated(n_rows, n_classes, seed=0):
    """Twenty continuous float64 columns; with no classes, a number to predict."""
    if n_classes:
        return make_classification(n_rows, 20, n_informative=10, n_classes=n_classes, random_state=seed)
    return make_regression(n_rows, 20, n_informative=10, noise=20, random_state=seed)


def best_time(work, seconds=1.0):
    """The least time of as many runs as fit in so many seconds, and the result."""
    times = []
    while sum(times) < seconds or (len(times) < 3 and min(times) < seconds):
        gc.collect() if not times or times[-1] > 0.05 else None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def heading(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_setting(*packages):
    versions = ", ".join(f"{package} {version(package)}" for package in ("numpy", "numba", *packages))
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {versions}")
