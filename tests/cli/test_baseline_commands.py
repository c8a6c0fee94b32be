"""Naive Bayes, linear models, kernel machines and perceptrons on the command line."""

import io
from pathlib import Path

import polars as pl
import pytest


@pytest.mark.parametrize(
    "options",
    ["naive-bayes --prior uniform", "linear", "svm --kernel poly --C 2", "mlp --layers 8,4 --epochs 60"],
)
def test_every_command_takes_the_model(cli, options):
    trained = cli(
        f"train penguins.csv --target species --folds 2 -o m.json --report m.html --model {options}"
    )
    assert ("Summary tree" in trained.out) == options.startswith(("svm", "mlp"))
    assert ("holds rows" in trained.err) == options.startswith("svm")
    assert cli("evaluate m.json penguins.csv --json").json["scores"][0]["value"] > 0.95
    answers = pl.read_csv(io.StringIO(cli("predict m.json penguins.csv --reasons").out))
    assert {"prediction", "p_Gentoo", "reason"} <= set(answers.columns)
    assert cli("explain m.json penguins.csv --row 1 --json").json["prediction"] == "Adelie"
    assert cli("show m.json").out.splitlines()[0] in Path("m.html").read_text()
    assert cli("show m.json --json").json["size"]["number"] > 0


def test_steps_print_the_fractions(cli):
    Path("cars.csv").write_text("Color,Stolen\nRed,Yes\nRed,Yes\nYellow,Yes\nRed,No\nYellow,No\n")
    line = "train cars.csv --target Stolen --model naive-bayes --alpha 0 --steps"
    lines = [own.split() for own in cli(line).out.splitlines()]
    assert ["prior", "2/5", "3/5"] in lines
    assert ["Color", "is", "Red", "1/2", "2/3"] in lines
    assert cli(f"{line} --json").json["steps"][1]["factors"]["Red"] == pytest.approx([1 / 2, 2 / 3])


def test_an_equation_comes_with_intervals_and_a_notice(cli):
    Path("five.csv").write_text("x,y\n1,1.0\n2,2.0\n3,1.3\n4,3.75\n5,2.25\n")
    Path("new.csv").write_text("x\n3\n9\n")
    trained = cli("train five.csv --target y --model linear -o line.json --report line.html")
    assert "y = 0.785 + 0.425·x" in trained.out
    assert "Residuals against fitted values" in trained.out
    assert "Residuals in training" in Path("line.html").read_text()
    predicted = cli("predict line.json new.csv")
    answers = pl.read_csv(io.StringIO(predicted.out))
    assert answers.row(0) == pytest.approx((3, 2.06, -1.3024, 5.4224, False), abs=1e-4)
    assert answers["extrapolated"][1]
    assert "Extrapolation: 1 row of 2 lies" in predicted.err
    assert cli("show line.json --json").json["terms"][1]["standard_error"] == pytest.approx(0.305)
    assert "whole numbers" in cli("train five.csv --target y --model mlp --layers big", status=2).err
