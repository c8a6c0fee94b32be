"""The figures in docs/reasons.md: rule lists against their trees, and the time that reasons take.

python benchmarks/reasons.py FOLDER, where the folder holds NAME.csv or NAME.csv.gz with the target last.
"""

import sys
import time
from pathlib import Path

import numpy as np

import glasswood as gw
from glasswood.data.encode import training_table
from glasswood.evaluate.folds import stratified_folds
from glasswood.learn.options import Options
from glasswood.learn.registry import learner_named

TABLES = (
    "vote soybean credit-g breast-cancer diabetes glass ionosphere segment hypothyroid sick anneal audiology "
    "autos colic credit-a heart-c hepatitis mushroom kr-vs-kp letter adult"
)


def table_in(folder, name):
    frame = gw.read_table(next(folder.glob(f"{name}.csv*")))
    return training_table(frame[:, :-1], frame[:, -1], task="classification")


def fit(learner, table, **options):
    return learner_named(learner).fit(table, Options(**options))


def figures(model, test):
    rules = model.rules()
    return 100 * np.mean(model.decisions(test) == test.y), len(rules), sum(len(r.conditions) for r in rules)


def compare_rules(folder):
    print("| Table | Tree accuracy | Rules accuracy | Leaves | Rules | Tree conditions | Rule conditions |")
    print("| --- |" + " ---: |" * 6)
    rows = {}
    for name in TABLES.split():
        table, folds = table_in(folder, name), []
        for training, held_out in stratified_folds(table, 5, 0):
            seen, test = table.take(training), table.take(held_out)
            tree = fit("c45", seen)
            folds.append([figures(tree, test), figures(gw.simplify(tree, seen), test)])
        rows[name] = np.mean(folds, axis=0).T.ravel()
    every = np.array(list(rows.values()))
    rows["Mean (geometric for sizes)"] = [
        *every[:, :2].mean(axis=0),
        *np.exp(np.log(every[:, 2:]).mean(axis=0)),
    ]
    for name, row in rows.items():
        cells = [f"{value:.1f}" for value in row[:2]] + [f"{value:,.0f}" for value in row[2:]]
        print(f"| {name} | {' | '.join(cells)} |")


def timed(label, work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    print(f"| {label} | {time.process_time() - start:.2f} |")
    return result


def time_reasons(folder):
    adult = table_in(folder, "adult")
    small = fit("c45", adult.take(np.arange(1000)))
    for model in (small, gw.simplify(small, adult)):
        gw.reason_columns(model, adult)  # Loads the compiled code.
    print("\n| Work on adult | CPU seconds |\n| --- | ---: |")
    c45 = fit("c45", adult)
    rules = timed(f"`simplify`, C4.5's {c45.n_leaves} leaves", gw.simplify, c45, adult)
    models = {"CART": fit("cart", adult, max_leaves=30, prune=False), "C4.5": c45}
    for name, model in (*models.items(), ("unpruned CART", fit("cart", adult, prune=False))):
        timed(f"`reason_columns`, {name}, {model.n_leaves:,} leaves", gw.reason_columns, model, adult)
    timed(f"`reason_columns`, {rules.n_rules} simplified rules", gw.reason_columns, rules, adult)
    million = adult.take(np.random.default_rng(0).integers(adult.n_rows, size=1_000_000))
    for name, model in models.items():
        timed(f"`reason_columns`, {name}, resampled to 1,000,000 rows", gw.reason_columns, model, million)


if __name__ == "__main__":
    compare_rules(Path(sys.argv[1]))
    time_reasons(Path(sys.argv[1]))
