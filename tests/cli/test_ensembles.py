"""Forests and AdaBoost from the command line."""

import pytest

TRAIN = "train penguins.csv --target species --folds 0 --json --trees 10 --model"


@pytest.mark.parametrize(
    ("given", "said"), [("3", "3 of the 7"), ("0.3", "2 of the 7"), ("1.0", "all"), ("all", "all")]
)
def test_a_forest_says_what_it_drew_and_scored(cli, given, said):
    results = cli(f"{TRAIN} forest --max-features {given} -o forest.json").json
    assert results["out_of_bag"]["score"] > 0.9
    assert sum(results["importances"].values()) == pytest.approx(1)
    assert results["summary"]["fidelity"] > 0.9
    assert f"among {said} columns" in cli("show forest.json").out


def test_adaboost_lists_its_rounds(cli):
    steps = cli(f"{TRAIN} adaboost --steps").json["steps"]
    assert [step["round"] for step in steps] == list(range(1, 11))
    assert steps[0]["columns"] == ["flipper_length_mm"]
    assert f"{steps[0]['weight']:.4f}" in cli(f"{TRAIN.replace(' --json', '')} adaboost --steps").out
