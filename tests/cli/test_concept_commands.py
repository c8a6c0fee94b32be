import shutil
from pathlib import Path

import pytest
from support import ROOT


@pytest.fixture(autouse=True)
def tables(cli):
    for name in ("enjoy_sport.csv", "blocks.csv", "blocks.toml"):
        shutil.copy(ROOT / "examples" / name, name)


def test_a_version_space_from_training_to_its_next_question(cli):
    out = cli(
        "train enjoy_sport.csv --target EnjoySport --model version-space --steps -o m.json --report m.html"
    ).out
    assert "After row 3 (negative): 28 hypotheses left" in out
    assert "AirTemp is Warm" in Path("m.html").read_text()
    Path("days.csv").write_text("Sky,AirTemp,Wind\nSunny,Warm,Strong\nSunny,Cold,Strong\n")
    assert (
        cli("predict m.json days.csv --reasons")
        .out.splitlines()[2]
        .endswith("undecided,2,6,misses AirTemp is Warm")
    )
    explained = cli("explain m.json days.csv --row 2 --json").json
    assert (explained["verdict"], explained["general"]) == ("undecided", ["Sky is Sunny"])
    assert cli("concept ask m.json days.csv --json").json["row"] == 2
    assert "50% of the hypotheses" in cli("concept ask m.json").out


def test_hierarchies_and_intervals(cli):
    line = "train blocks.csv --target stable --value-hierarchy blocks.toml --json -o m.json --model"
    learned = cli(line, "version-space").json
    assert (learned["S"], learned["G"]) == (
        "shape is box and 4 ≤ height ≤ 7",
        ["shape is box and height < 12"],
    )
    assert (
        cli(line, "current-best", "--start", "height=..20").json["hypothesis"]
        == "shape is box and height < 12"
    )
    Path("new.csv").write_text("shape,height\nplank,5\nwedge,5\n")
    assert [row.split(",")[2] for row in cli("predict m.json new.csv").out.splitlines()[1:]] == ["yes", "no"]


def test_a_collapse_and_the_limit_are_refusals(cli):
    assert "collapses at row" in cli("train credit.csv --target class --model current-best", status=2).err
    line = "train enjoy_sport.csv --target EnjoySport --model version-space --max-general 1"
    assert "G passes its limit of 1 " in cli(line, status=2).err


@pytest.mark.parametrize(
    ("space", "needed"),
    [
        ("--hypotheses 973", 99),
        ("--values 3,2,2,2,2,2", 99),
        ("--booleans 10", 140),
        ("--hypotheses 3^10", 140),
        ("--hypotheses 1e3", 100),
    ],
)
def test_pac(cli, space, needed):
    assert cli(f"pac {space} --epsilon 0.1 --delta 0.05 --json").json["examples"] == needed
    assert cli(f"pac {space}").out.startswith(f"{needed} examples")


@pytest.mark.parametrize(
    "flags", ["", "--hypotheses many", "--booleans 3 --epsilon 5", "--booleans 3 --values 2"]
)
def test_pac_refuses(cli, flags):
    assert cli(f"pac {flags}", status=2).err.startswith("Error:")
