"""A real cluster of worker processes on loopback."""

import os
import signal
import subprocess
import sys
import time

import dask.dataframe as dd
import distributed
import numpy as np
import pytest

import glasswood as gw
from glasswood.cli.app import run
from glasswood.learn.streaming.stream import Binned

COLUMNS = ["a", "b", "colour", "fine", "class"]


@pytest.fixture(scope="module")
def cluster():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster:
        yield cluster


def test_a_worker_killed_during_training_leaves_the_same_tree(cluster, rows, save, monkeypatch):
    folder = save(rows(8000).select(COLUMNS), [2000, 4000, 6000])
    here = gw.train(folder, "class", max_leaves=20, memory_limit="1kB")
    total, passes = Binned.total, []

    def with_a_death(*arguments):
        passes.append(None)
        if len(passes) == 3:
            with distributed.Client(cluster, set_as_default=False) as client:
                holder = max((held := client.has_what()), key=lambda worker: len(held[worker]))
                os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
        return total(*arguments)

    monkeypatch.setattr(Binned, "total", with_a_death)
    there = gw.train(folder, "class", max_leaves=20, scheduler=cluster.scheduler_address)
    assert len(passes) > 3
    assert (str(there), there.training.evaluation.scores) == (str(here), here.training.evaluation.scores)


def test_estimators_fit_and_predict_dask_frames(cluster, rows):
    frame = rows(3000).to_pandas()
    X, lazy = frame[COLUMNS[:3]], dd.from_pandas(frame.drop(columns="tags"), npartitions=3)
    in_memory = gw.CARTClassifier(prune=False, max_depth=5).fit(X, frame["class"], frame["w"])
    with distributed.Client(cluster):
        streamed = gw.CARTClassifier(prune=False, max_depth=5).fit(
            lazy[COLUMNS[:3]], lazy["class"], lazy["w"]
        )
        assert streamed.predict(lazy).compute().tolist() == in_memory.predict(X).tolist()
        np.testing.assert_allclose(streamed.predict_proba(lazy).compute(), in_memory.predict_proba(X))
    with pytest.raises(gw.GlasswoodError, match="cannot stream"):
        gw.C45Classifier().fit(lazy[["a"]], lazy["class"])


def test_a_tagger_predicts_on_the_cluster(cluster, save, tmp_path):
    import polars as pl

    texts = ["yeast and dough", "a steel blade"] * 20
    tagger = gw.Tagger(effort="fast").fit(texts, [["bread"], ["knives"]] * 20)
    tagger.model_.save(tmp_path / "m.json")
    folder, out = save(pl.DataFrame({"text": texts}), [7]), tmp_path / "out.csv"
    assert (
        run(
            [
                "predict",
                str(tmp_path / "m.json"),
                str(folder),
                "-o",
                str(out),
                "--scheduler",
                cluster.scheduler_address,
            ]
        )
        == 0
    )
    assert pl.read_csv(out)["prediction"].to_list() == ["bread", "knives"] * 20
    lazy = dd.from_pandas(pl.Series("text", texts).to_pandas(), npartitions=2)
    assert tagger.predict(lazy).compute(scheduler="sync").tolist() == tagger.predict(texts)


def test_an_interrupted_run_leaves_no_file(rows, save, tmp_path):
    folder = save(rows(20_000).select(COLUMNS), [9000])
    (scratch := tmp_path / "scratch").mkdir()
    flags = f"--target class --model forest --memory-limit 1MB -o {scratch / 'm.json'}".split()
    environment = os.environ | {"TMPDIR": str(scratch), "PYTHONUNBUFFERED": "1"}
    command = [sys.executable, "-m", "glasswood", "train", folder, *flags]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout.readline().startswith(b"Data:")
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert not list(scratch.iterdir())
