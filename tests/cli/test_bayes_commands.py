import shutil
from pathlib import Path

import pytest
from support import ROOT


@pytest.fixture(autouse=True)
def disease(cli):
    shutil.copy(ROOT / "examples/disease.bif", "disease.bif")


def test_a_query_on_a_bif_file(cli):
    line = "bayes query disease.bif disease --given smoking=heavy --given Pain=severe"
    assert "severe  0.8829" in cli(line).out
    assert cli(line, "--json").json["posteriors"]["disease"]["severe"] == pytest.approx(0.88288, abs=1e-5)
    assert "has no state 'awful'" in cli("bayes query disease.bif --given pain=awful", status=2).err
    assert "NAME=VALUE" in cli("bayes query disease.bif --given pain", status=2).err


def test_an_imported_network_predicts_and_is_scored(cli):
    cli("bayes sample disease.bif --rows 500 -o rows.csv")
    cli("bayes import disease.bif -o free.json")
    assert "has no target" in cli("predict free.json rows.csv", status=2).err
    assert "gw-network" in cli("report free.json").out
    cli("bayes import free.json --target disease --ignore diet -o disease.json")
    assert cli("evaluate disease.json rows.csv --json").json["scores"][0]["value"] > 0.8
    assert "log-odds" in cli("explain disease.json rows.csv --row 1").out


def test_em_for_a_declared_variable(cli):
    cli("bayes sample disease.bif --rows 500 -o rows.csv")
    edge = ("--edge", "h -> pain, breathless, fatigue")
    result = cli("bayes learn rows.csv --ignore disease --hidden h=3 --steps --json", *edge).json
    assert (result["hidden"], len(result["edges"]), result["target"]) == (["h"], 3, None)
    assert result["steps"][-1]["bic"] == result["bic"]


def test_training_scores_draws_and_exports(cli):
    pytest.importorskip("pyagrum")
    result = cli(
        "train penguins.csv --target species --model bayes-net -o p.json --report p.html --json"
    ).json
    assert result["evaluation"]["scores"][0]["value"] > 0.95
    assert "Markov blanket of species" in Path("p.html").read_text()
    assert "P(species" in cli("show p.json").out
    cli("export p.json --to bif -o p.bif")
    asked = [
        cli(f"bayes query {name} species --given body_mass_g=5000 --json").json
        for name in ("p.json", "p.bif")
    ]
    assert asked[0] == asked[1]
    assert asked[0]["posteriors"]["species"]["Gentoo"] > 0.9


def test_another_kind_of_model_is_refused(cli, penguins):
    assert "is no Bayesian network" in cli(f"bayes query {penguins}", status=2).err
