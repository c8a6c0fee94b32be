"""The classic fuzzy trees through the command line."""

import io
import shutil
from pathlib import Path

import polars as pl
import pytest
from support import ROOT

TRAIN = "train sports.csv --target Plan --model min-ambiguity"


@pytest.fixture
def sports(cli):
    shutil.copy(ROOT / "examples" / "sports.csv", "sports.csv")
    return cli(f"{TRAIN} --alpha 0.5 --beta 0.7 --steps -o sports.json")


def test_yuan_and_shaws_six_rules(cli, sports):
    rules = cli("show sports.json --json").json["rules"]
    assert [(rule["conditions"], rule["prediction"], round(rule["truth"], 2)) for rule in rules] == [
        (["Temperature is Hot", "Outlook is Sunny"], "Swimming", 0.85),
        (["Temperature is Hot", "Outlook is Cloudy"], "Swimming", 0.72),
        (["Temperature is Hot", "Outlook is Rain"], "Weight_lifting", 0.73),
        (["Temperature is Mild", "Wind is Windy"], "Weight_lifting", 0.81),
        (["Temperature is Mild", "Wind is Not_windy"], "Volleyball", 0.78),
        (["Temperature is Cool"], "Weight_lifting", 0.88),
    ]
    assert "Rule 1  (truth 0.8537" in cli("show sports.json --rules").out
    assert cli("evaluate sports.json sports.csv --json").json["scores"][0]["value"] == 13 / 16


def test_steps_show_the_arithmetic(cli, sports):
    assert "0.4804  ←  Hot 0.41 × 0.4479, Mild 0.28 × 0.8274 and Cool 0.31 × 0.2015" in sports.out
    assert "A leaf: a class reaches β = 0.7." in sports.out
    steps = cli("train sports.csv --target plan --model fuzzy-id3 --folds 0 --steps --json").json["steps"]
    assert [round(one["gain"], 4) for one in steps[0]["candidates"]] == [0.1683, 0.4417, 0.1071, 0.1541]


def test_simplified_rules_are_a_model(cli, sports):
    shorter = "(truth 0.8889, support 3.6 rows; thin)\n      if Outlook is Rain\n    then"
    assert shorter in cli(f"{TRAIN} --simplify --folds 0").out
    assert shorter in cli("show sports.json --simplify sports.csv -o rules.json").out
    assert shorter in cli("show rules.json").out


def test_predict_gives_degrees_and_explain_the_rules_that_fired(cli, sports):
    frame = pl.read_csv(io.StringIO(cli("predict sports.json sports.csv --reasons").out))
    assert frame.select("^degree_.*$").row(2) == pytest.approx([0.1568, 0.5056, 0.2182], abs=1e-4)
    assert frame["prediction", "rule", "strength", "rules_fired"].row(2) == ("Swimming", 2, 0.7, 4)
    fired = cli("explain sports.json sports.csv --row 3 --json").json["fired"]
    assert [(one["rule"], one["strength"]) for one in fired] == [(2, 0.7), (3, 0.3), (4, 0.2), (5, 0.2)]
    assert "Rule 2 fires at 0.7000" in cli("explain sports.json sports.csv --row 3").out


def test_own_terms_and_the_fallback(cli):
    Path("terms.toml").write_text("[body_mass_g]\nlight = [2000, 3000, 5000]\nheavy = [4000, 5500, 7000]\n")
    pl.read_csv("penguins.csv")["species", "body_mass_g"].write_csv("mass.csv")
    train = "train mass.csv --target species --model fuzzy-id3 --terms terms.toml"
    assert "heavy  rises from 4000 to 5500, falls from 5500 to 7000" in cli(f"{train} -o mass.json").out
    Path("new.csv").write_text("body_mass_g\n5500\n9000\n")
    assert "No rule fires for 1 row (2," in cli("predict mass.json new.csv").err
    assert "would be lost" in cli(f"{train} -o terms.toml", status=2).err


def test_fuzzy_classes_serve_every_way_of_scoring(cli, sports):
    for more in ("--test 0.25", "--test sports.csv", "--time case", "--group case --folds 2"):
        assert cli(f"{TRAIN} --json {more}").json["evaluation"]["scores"]
    assert cli("train sports.csv --target Plan --model cart --json").json["target"]["name"] == "Plan"


def test_mistakes_are_named(cli, sports):
    Path("wrong.csv").write_text(Path("sports.csv").read_text().replace(",1,1,0.7,0", ",1,1,7,0"))
    wrong = cli("train wrong.csv --target Plan --model min-ambiguity", status=2).err
    assert "wrong.csv, line 3: 'Plan.Swimming' is 7" in wrong
    assert "belongs to --model min-ambiguity" in cli("train sports.csv --target Plan --alpha 1", status=2).err
    assert "--n-terms" in cli(f"{TRAIN} --terms 5", status=2).err
    assert "cannot be edited" in cli("edit sports.json sports.csv --node 1 --prune", status=2).err
    assert "nothing can be locked" in cli("explain sports.json sports.csv --row 1 --lock x", status=2).err
