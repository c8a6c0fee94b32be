"""Streamed training against the exact tree, against itself and against Spark.

Name the parts to run: memory, workers, spark, exact.
The Parquet files take 3 GB in the temporary folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import polars as pl
from harness import heading, print_setting, row

import glasswood as gw

FILE_ROWS, FILES, LEAVES = 1_000_000, 30, 64
EXACT_FILES = 10
"""On all thirty, the exact tree needs over 20 GB."""
FOLDER = Path(tempfile.gettempdir()) / "glasswood-streaming"


def generated(n_rows, seed):
    """Twelve continuous columns, of which eight matter through steps, products and a sum."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(12, n_rows))
    signal = x[0] + (x[1] > 0.5) * x[2] + 0.7 * x[3] * x[4] + np.sin(2 * x[5]) + 0.5 * (np.abs(x[6]) - x[7])
    columns = {f"x{place}": column for place, column in enumerate(x)}
    return pl.DataFrame(columns | {"y": (signal + 0.7 * rng.normal(size=n_rows) > 0.4).astype(np.int32)})


def files(n_files):
    """A pattern for so many files, which are written once."""
    for place in range(n_files):
        path = FOLDER / f"{'small' if place < FILES // 10 else 'rest'}-{place}.parquet"
        if not path.exists():
            FOLDER.mkdir(exist_ok=True)
            generated(FILE_ROWS, place + 1).write_parquet(path)
    return str(FOLDER / ("small-*.parquet" if n_files < FILES else "*.parquet"))


def command(*words):
    """The seconds and peak megabytes of a whole command."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def train(pattern, *flags):
    """Seconds, peak megabytes, and accuracy on fresh rows."""
    saved = FOLDER / "model.json"
    words = ["-m", "glasswood", "train", pattern, "--target", "y", "--max-leaves", str(LEAVES), "-o", saved]
    figures = command(*words, *flags)
    return *figures, gw.score(gw.load(saved), generated(FILE_ROWS, 0)).scores[0].value


def show(name, seconds, megabytes, accuracy):
    row(name, f"{seconds:.1f} s", f"{megabytes:,.0f} MB" if megabytes else "", f"{100 * accuracy:.2f}%")


def memory():
    heading("One machine", "Training", "Time", "Peak memory", "Accuracy")
    train(files(FILES // 10), "--memory-limit", "1GB")
    for n_files in (FILES // 10, FILES):
        show(f"{n_files},000,000 rows, streamed", *train(files(n_files), "--memory-limit", "1GB"))
    show("3,000,000 rows, exact, in memory", *train(files(FILES // 10), "--folds", "0"))
    saved, out = FOLDER / "model.json", FOLDER / "predictions" / "out.parquet"
    out.parent.mkdir(exist_ok=True)
    for name, more in (("evaluate", ()), ("predict", ("-o", out))):
        seconds, megabytes = command("-m", "glasswood", name, saved, files(FILES), *more)
        row(f"`{name}` on 30,000,000 rows", f"{seconds:.1f} s", f"{megabytes:,.0f} MB", "")
    out.unlink()


def exact():
    X, y = np.empty((EXACT_FILES * FILE_ROWS, 12)), np.empty(EXACT_FILES * FILE_ROWS, np.int32)
    for place in range(EXACT_FILES):
        frame, rows = generated(FILE_ROWS, place + 1), slice(place * FILE_ROWS, (place + 1) * FILE_ROWS)
        X[rows], y[rows] = frame.drop("y").to_numpy(), frame["y"].to_numpy()
    tree, fresh = gw.TreeClassifier(LEAVES, prune=False).fit(X, y), generated(FILE_ROWS, 0)
    print(f"\nThe exact tree on {len(y):,} rows: {100 * tree.score(fresh.drop('y'), fresh['y']):.2f}%")


def workers():
    from distributed import LocalCluster

    from glasswood.learn.options import Options
    from glasswood.learn.procedure.jobs import Order, job_for
    from glasswood.learn.procedure.planning import Columns
    from glasswood.learn.streaming import Room

    heading("A cluster on loopback", "Workers of one thread", "Time", "Passes", "Most bytes a part and pass")
    os.environ["POLARS_MAX_THREADS"] = "1"
    for n_workers in (1, 2):
        with LocalCluster(n_workers=n_workers, threads_per_worker=1, dashboard_address=None) as cluster:
            order = Order(Columns("y"), "tree", room=Room(scheduler=cluster.scheduler_address))
            # The first run loads each worker's modules and kernels.
            for n_files in (FILES // 10, FILES):
                started = time.perf_counter()
                with ExitStack() as stack:
                    job = job_for(files(n_files), order, stack)
                    job.run(Options(max_leaves=LEAVES))
                seconds = time.perf_counter() - started
        traffic = job.traffic
        row(n_workers, f"{seconds:.1f} s", len(traffic), f"{max(traffic):,}")
    print("\nBytes a part, pass by pass:", json.dumps(traffic))


def spark():
    """Depth 6 is at most 64 leaves. 32 bins are its default, and 255 are ours. Its start is not timed."""
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    heading("Spark", "Training", "Time", "Peak memory", "Accuracy")
    show("Glasswood, the whole command", *train(files(FILES), "--memory-limit", "1GB"))
    builder = SparkSession.builder.master(f"local[{os.cpu_count()}]").config("spark.driver.memory", "12g")
    session = builder.config("spark.ui.enabled", False).config("spark.driver.host", "127.0.0.1").getOrCreate()
    assembler = VectorAssembler(inputCols=[f"x{place}" for place in range(12)], outputCol="features")
    generated(FILE_ROWS, 0).write_parquet(fresh := FOLDER / "fresh.pq")
    for bins in (32, 255):
        started = time.perf_counter()
        table = assembler.transform(session.read.parquet(files(FILES)))
        model = DecisionTreeClassifier(labelCol="y", maxDepth=6, maxBins=bins).fit(table)
        seconds = time.perf_counter() - started
        answers = model.transform(assembler.transform(session.read.parquet(str(fresh))))
        show(f"Spark, {bins} bins", seconds, 0, answers.filter("prediction = y").count() / FILE_ROWS)


if __name__ == "__main__":
    print_setting("polars", "dask")
    for part in sys.argv[1:] or ["memory", "workers"]:
        {"memory": memory, "exact": exact, "workers": workers, "spark": spark}[part]()
