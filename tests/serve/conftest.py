import shutil
import subprocess
import sys

import pytest
from support import ROOT

import glasswood as gw

TOPICS = {
    "bread": "yeast dough flour loaf crust knead",
    "knives": "blade steel sharpen edge whetstone handle",
    "<b>wine</b>": "grape cork vintage tannin bottle cellar",
}


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    texts, tags = [], []
    for tag, text in TOPICS.items():
        words = text.split() * 2
        texts += [f"how to {' '.join(words[at % 6 : at % 6 + 2 + at // 6])}" for at in range(24)]
        tags += [[tag]] * 24
    gw.Tagger().fit(texts, tags).model_.save(folder / "kitchen.json")
    gw.train(ROOT / "examples/penguins.csv", "species", model="id3", folds=0).save(folder / "penguins.json")
    return folder


@pytest.fixture
def models(trained, tmp_path):
    return [shutil.copy(trained / name, tmp_path) for name in ("kitchen.json", "penguins.json")]


@pytest.fixture
def start(models):
    """Starts `glasswood serve` on a free loopback port, and gives its process and address."""
    started = []

    def server(*flags):
        command = [sys.executable, "-m", "glasswood", "serve", *models, "--port", "0", *flags]
        started.append(process := subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        line = next(line for line in process.stderr if not line.startswith("Compiling"))
        assert line.startswith("Serving at http://127.0.0.1:"), line + process.stderr.read()
        return process, line.split()[2]

    yield server
    for process in started:
        process.kill()
        process.communicate()
