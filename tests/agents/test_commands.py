"""The `agent` commands, the general commands on an agent, and its model file."""

import json
import shutil
import sqlite3
import sys

import numpy as np
import polars as pl
import pytest
from support import ROOT

import glasswood as gw
from glasswood import agents
from glasswood.cli.app import run
from glasswood.errors import ModelFileError, OptionError

SAVED = ROOT / "tests/models/saved/version-1/agents"


@pytest.fixture
def cli(capsysbinary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("grid.txt", "maze.txt", "transitions.csv"):
        shutil.copy(ROOT / "examples" / name, name)

    def command(line, status=0):
        returned = run(line.split())
        out, err = (part.decode() for part in capsysbinary.readouterr())
        assert returned == status, err
        return err if status else out

    return command


def test_train_show_evaluate_and_compare(cli, tmp_path):
    trained = cli("agent train grid.txt --moves 100000 --steps -o a.json --report a.html")
    assert all(
        words in trained for words in ("α (r + γ max Q′ − Q)", "→", "The policy as a tree", "truncated")
    )
    assert trained.endswith(cli("agent show a.json").partition("\nLearning\n")[2])
    assert "→" in (page := (tmp_path / "a.html").read_text()) and "Moves of experience" in page
    (tmp_path / "grid.txt").rename("moved.txt")
    returns = json.loads(cli("agent evaluate a.json --episodes 50 --json"))["returns"]
    assert returns["tree"]["episodes"] == 50 and returns["tree"]["mean"] > 70
    cli("agent show a.json --table q.csv")
    assert pl.read_csv("q.csv").columns[:5] == ["row", "column", "action", "utility", "q_up"]
    compared = json.loads(cli("agent compare moved.txt --seeds 2 --moves 5000 --json --report c.html"))
    assert [method["kind"] for method in compared["methods"]] == ["model-based", "model-free", "model-free"]
    assert len(compared["runs"]) == 6 and "All methods" in (tmp_path / "c.html").read_text()


def test_the_general_commands_use_the_tree(cli):
    cli("agent train maze.txt --model value-iteration -o a.json")
    agent = gw.load("a.json")
    states = agent.to_frame().select("row", "column")
    states.write_csv("states.csv")
    cli("predict a.json states.csv -o out.csv")
    expected = [agent.classes[agent.act(state, "tree")] for state in range(len(states))]
    assert pl.read_csv("out.csv")["prediction"].to_list() == expected
    assert expected[0] in cli("explain a.json states.csv --row 1") and "Utilities" in cli("show a.json")
    database = sqlite3.connect(":memory:")
    database.execute('create table states ("row", "column")')
    database.executemany("insert into states values (?, ?)", states.rows())
    cursor = database.execute(cli("export a.json --to sql --dialect sqlite --table states"))
    place = [column[0] for column in cursor.description].index("prediction")
    assert [row[place] for row in cursor] == expected


def test_only_gymnasiums_environments_need_gymnasium(cli, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("glasswood.learn.agents.worlds.gym")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    for world in ("grid.txt", "crawler", "transitions.csv"):
        assert "Return" in cli(f"agent train {world} --model sarsa --moves 1000")
    assert '".[agents]"' in cli("agent train CartPole-v1", status=2)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("agent train absent.txt", "Check the path"),
        ("agent train grid.txt -o grid.txt", "would be lost"),
        ("agent train grid.txt --env-option slippery", "NAME=VALUE"),
        ("agent compare grid.txt --models value-iteration", "learn from experience"),
        (f"agent show {SAVED.parent / 'tree.json'}", "not an agent"),
        (f"agent evaluate {SAVED / 'agent.json'} crawler", "Give an environment with the agent's"),
    ],
)
def test_bad_input(cli, line, words):
    assert words in cli(line, status=2)


def test_names_stay_text():
    odd = "<script>\x1b[31m"
    agent = agents.train([(odd, odd, 1, "b", False), ("b", "x", 1, odd, True)], steps=5)
    assert odd[:8] + "\\x1b" not in agent.report() and "&lt;script&gt;" in agent.report()
    assert "\x1b" not in str(agent) + str(agent.steps)


@pytest.mark.parametrize("name", ["agent", "classifier-system"])
def test_saved_agents_still_open_and_act(name):
    agent = gw.load(SAVED / f"{name}.json")
    assert agent.predict({"row": [0, 4, 5], "column": [0, 0, 4]}).tolist() == ["down", "right", "up"]
    returns = agents.evaluate(agent)
    assert returns.table.moves == returns.tree.moves == 14


def edited(tmp_path, change):
    content = json.loads((SAVED / "classifier-system.json").read_text())
    change(content["model"])
    (path := tmp_path / "edited.json").write_text(json.dumps(content))
    return path


def test_a_file_never_imports_what_it_names(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    path = edited(
        tmp_path, lambda body: body["environment"].update(name="planted:Env-v0", source="gymnasium")
    )
    with pytest.raises(OptionError):
        agents.evaluate(gw.load(path))
    assert "planted" not in sys.modules


@pytest.mark.parametrize(
    "change",
    [
        lambda body: body["axes"].pop(),
        lambda body: body["axes"][0].update(size=2),
        lambda body: body["axes"][0].update(cuts=[5, 4, 3, 2, 1]),
        lambda body: body.update(actions=body["states"]),
        lambda body: body.update(states=body["actions"]),
        lambda body: body.update(q=body["utilities"]),
        lambda body: body["environment"]["layout"].pop(),
        lambda body: body["environment"].update(moves=[1]),
        lambda body: body["learning"].update(kept=999),
        lambda body: body["classifiers"][0].update(condition="1"),
        lambda body: body["classifiers"][0].update(action=9),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, change):
    with pytest.raises(ModelFileError):
        gw.load(edited(tmp_path, change))


def test_saving_loses_nothing(tmp_path):
    agent = agents.train("crawler", "classifier-system", moves=20_000)
    agent.save(tmp_path / "a.json")
    loaded = gw.load(tmp_path / "a.json")
    assert str(loaded) == str(agent) and np.array_equal(loaded.q, agent.q, equal_nan=True)
