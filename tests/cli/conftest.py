import json
import shutil
from dataclasses import dataclass

import pytest
from support import ROOT

from glasswood.cli.app import run


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsysbinary, tmp_path, monkeypatch):
    """Runs a command line in a fresh folder that holds the two example files."""
    monkeypatch.chdir(tmp_path)
    for name in ("credit.csv", "penguins.csv"):
        shutil.copy(ROOT / "examples" / name, name)

    def command(line, *more, status=0):
        returned = run([*line.split(), *more])
        out, err = (part.decode() for part in capsysbinary.readouterr())
        assert returned == status, err
        return Outcome(returned, out, err)

    return command


@pytest.fixture
def penguins(cli):
    cli("train penguins.csv --target species --model cart --max-depth 2 --folds 0 -o penguins.json")
    return "penguins.json"
