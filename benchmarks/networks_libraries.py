"""pyAgrum beside pgmpy: the measurement behind the `bayes` extra. It measures whichever are installed.

python benchmarks/networks_libraries.py
"""

import subprocess
import sys
import time
import warnings
from importlib.metadata import version
from importlib.util import find_spec

import numpy as np
import pandas as pd

HABITS, SYMPTOMS = ["h0", "h1", "h2"], ["s0", "s1", "s2"]
DISEASE = [(habit, "d") for habit in HABITS] + [("d", symptom) for symptom in SYMPTOMS]
EM_ROUNDS, QUERIES = 5, 100


def sampled(names, edges, n_rows, seed=0):
    """Rows from a network with three states a variable and random tables. Parents come first in `names`."""
    random, columns = np.random.default_rng(seed), {}
    for name in names:
        parents = [columns[parent] for parent, child in edges if child == name]
        table = random.dirichlet([0.5] * 3, [3] * len(parents))
        columns[name] = (random.random((n_rows, 1)) > table[tuple(parents)].cumsum(axis=-1)).sum(axis=1)
    return pd.DataFrame(columns).map("v{}".format)


def tasks():
    random, names = np.random.default_rng(0), [f"x{at}" for at in range(20)]
    edges = [(names[one], names[at]) for at in range(2, 20) for one in random.choice(at, 2, replace=False)]
    symptoms = sampled([*HABITS, "d", *SYMPTOMS], DISEASE, 2000).drop(columns="d")
    return sampled(names, edges, 5000), edges, symptoms


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def import_seconds(statement):
    code = f"import time, numpy; t = time.process_time(); {statement}; print(time.process_time() - t)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(2))


def with_pyagrum(rows, edges, symptoms, evidence):
    import pyagrum as gum

    gum.setNumberOfThreads(1)

    def shaped(edges):
        return gum.fastBN(";".join(f"{a}{{v0|v1|v2}}->{b}{{v0|v1|v2}}" for a, b in edges))

    def search():
        learner = gum.BNLearner(rows)
        learner.useScoreBIC().useNoPrior().useGreedyHillClimbing()
        return [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in learner.learnDAG().arcs()]

    def em():
        start = shaped(DISEASE)
        learner = gum.BNLearner(symptoms.assign(d="?"), start, ["?"])
        learner.useSmoothingPrior().useEM(1e-12).EMsetMaxIter(EM_ROUNDS)
        learner.learnParameters(start)

    network = shaped(edges)
    engine = gum.LazyPropagation(network)
    engine.addTarget("x10")

    def ask():
        for given in evidence:
            engine.setEvidence(given)
            engine.posterior("x10")

    return import_seconds("import pyagrum"), timed(search), timed(em)[0], timed(ask)[0]


def with_pgmpy(rows, edges, symptoms, evidence):
    from pgmpy.causal_discovery import HillClimbSearch
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteEM

    def search():
        found = HillClimbSearch("bic-d", return_type="dag", show_progress=False).fit(rows)
        return list(found.causal_graph_.edges())

    def em():
        estimator = DiscreteEM(latent_card={"d": 3}, max_iter=EM_ROUNDS, seed=0, show_progress=False)
        estimator.fit(DiscreteBayesianNetwork(DISEASE, latents={"d"}), symptoms)

    engine = VariableElimination(DiscreteBayesianNetwork(edges).fit(rows))

    def ask():
        for given in evidence:
            engine.query(["x10"], given, show_progress=False)

    imports = "import pgmpy.models, pgmpy.inference, pgmpy.causal_discovery"
    return import_seconds(imports), timed(search), timed(em)[0], timed(ask)[0]


def main():
    warnings.simplefilter("ignore")
    rows, edges, symptoms = tasks()
    evidence = rows[["x0", "x5", "x15", "x18", "x19"]].head(QUERIES).to_dict("records")
    print("| Library | Import | Search | True links found | False links | A round of EM | A query |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for name, measure in (("pyagrum", with_pyagrum), ("pgmpy", with_pgmpy)):
        if find_spec(name):
            importing, (searching, found), em, asking = measure(rows, edges, symptoms, evidence)
            true, found = set(map(frozenset, edges)), set(map(frozenset, found))
            print(
                f"| {name} {version(name)} | {importing:.2f} s | {searching:.2f} s "
                f"| {len(true & found)} of {len(true)} | {len(found - true)} "
                f"| {1000 * em / EM_ROUNDS:.0f} ms | {1000 * asking / QUERIES:.2f} ms |"
            )


if __name__ == "__main__":
    main()
