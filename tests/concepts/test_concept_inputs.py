"""Awkward tables, options and files."""

import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from support import ROOT

import glasswood as gw
from glasswood.errors import ModelFileError, OptionError

BLOCKS = gw.read_table(ROOT / "examples/blocks.csv")
BOTH = [gw.VersionSpace, gw.CurrentBestHypothesis]


def reopened(estimator, tmp_path):
    estimator.model_.save(tmp_path / "model.json")
    return gw.load(tmp_path / "model.json")


@pytest.mark.filterwarnings("ignore:.*holds rows")
@pytest.mark.parametrize("learner", BOTH)
@pytest.mark.parametrize(
    "values",
    [
        [1e-8, 5e-8],
        [1.0, np.nextafter(1, 2)],
        [-1e308, 1e308],
        [2**53, 2**53 + 1],
        [1.0, np.inf],
        [-np.inf, 0.0],
        [3.0, None],
        [date(2024, 1, 1), date(2024, 1, 2)],
        ["<script>", "晴"],
    ],
)
def test_two_values_are_told_apart_after_saving(learner, values, tmp_path):
    rows = pl.DataFrame({"x": values})
    model = reopened(learner().fit(rows, ["yes", "no"]), tmp_path)
    assert model.predict(rows).tolist() == ["yes", "no"]
    assert model.explain(rows[1]).verdict == "no"
    assert "<script> " not in model.report(rows.with_columns(y=pl.Series(["yes", "no"])), include_rows=True)


@pytest.mark.parametrize("learner", BOTH)
@pytest.mark.parametrize("label", ["yes", "no"])
def test_one_class_is_a_model(learner, label, tmp_path):
    rows = pl.DataFrame({"a": ["p", "q"], "empty": [None, None], "n": [1, 2]})
    model = reopened(learner().fit(rows, [label] * 2), tmp_path)
    assert model.predict(rows).tolist() == [label] * 2
    assert model.explain(rows[0]).verdict == label
    assert len(gw.reason_columns(model, rows)) == 2


def test_the_concept_is_the_class_that_a_conjunction_fits():
    X, y = [[1], [2], [3], [4]], ["out", "in", "in", "out"]
    assert gw.VersionSpace().fit(X, y).model_.G == ["1 < x0 < 4"]


def test_one_class_of_three():
    X, y = [[1], [2], [3], [4], [5]], ["a", "b", "b", "c", "c"]
    with pytest.raises(OptionError, match="--positive"):
        gw.VersionSpace().fit(X, y)
    space = gw.VersionSpace("b").fit(X, y)
    assert space.vote([[0], [2.5], [3.5]])["verdict"].to_list() == ["not b", "b", "undecided"]
    assert space.predict([[0], [2.5]]).tolist() == ["c", "b"]


def test_a_g_that_doubles_with_each_example_is_refused():
    """Haussler's example: each negative can be left out by either of two columns."""
    X = np.vstack([np.ones(60), 1 - np.repeat(np.eye(30), 2, axis=1)])
    y = ["yes"] + ["no"] * 30
    assert len(gw.VersionSpace().fit(X[:9], y[:9]).model_.G) == 2**8
    with pytest.raises(gw.GlasswoodError, match="G passes its limit of 1,000"):
        gw.VersionSpace().fit(X, y)
    assert gw.CurrentBestHypothesis(start="any").fit(X, y).model_.size.number == 30


def test_asking_for_examples_settles_a_concept_in_few_questions():
    truth, rows = {"c1": "a", "c4": "a", "c6": "a"}, [{f"c{at}": "a" for at in range(12)}]
    values = {name: ["a", "b"] for name in rows[0]}
    while len(rows) <= 13:
        labels = ["yes" if truth.items() <= row.items() else "no" for row in rows]
        space = gw.VersionSpace(value_hierarchy=values, kinds=dict.fromkeys(values, "categorical")).fit(
            rows, labels
        )
        if (question := space.next_example()) is None:
            break
        rows.append(rows[0] | question.example)
    assert space.model_.G == [space.model_.S] == ["c1 is a and c4 is a and c6 is a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value_hierarchy": {"shape": {"a": ["cube"], "b": ["cube"]}}}, "in two groups"),
        ({"value_hierarchy": {"shape": {"a": ["b"], "b": ["a"]}}}, "inside itself"),
        ({"value_hierarchy": {"height": {"low": [4]}}}, "intervals"),
        ({"value_hierarchy": {"shape": {"a": None}}}, "holds 'None'"),
        ({"value_hierarchy": "nowhere.toml"}, "Cannot read"),
        ({"start": {"shape": "cone"}}, "has no value 'cone'"),
        ({"start": {"height": (9, 1)}}, "LOW..HIGH"),
        ({"start": "all"}, "start is"),
        ({"positive": "maybe"}, "no class"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(OptionError, match=message):
        gw.CurrentBestHypothesis(**options).fit(BLOCKS.drop("stable"), BLOCKS["stable"])


@pytest.mark.parametrize(
    "change",
    [
        {"general": []},
        {"general": [[{"column": "shape", "category": "round"}]]},
        {"specific": [{"column": "shape", "at_most": 3}]},
        {"specific": [{"column": "width", "at_most": 3}]},
        {"groups": {"shape": {"box": "cube", "cube": "box"}}},
        {"positive": 2},
        {"otherwise": [1]},
    ],
)
def test_a_damaged_model_file_is_refused(change, tmp_path):
    path, estimator = tmp_path / "model.json", gw.VersionSpace(value_hierarchy=ROOT / "examples/blocks.toml")
    estimator.fit(BLOCKS.drop("stable"), BLOCKS["stable"]).model_.save(path)
    content = json.loads(path.read_text())
    content["model"] |= change
    path.write_text(json.dumps(content))
    with pytest.raises(ModelFileError):
        gw.load(path)


def test_test_rows_may_have_a_value_that_only_the_hierarchy_names():
    rows = {"shape": ["cube", "brick", "ball"], "stable": ["yes", "yes", "no"]}
    groups, test = {"shape": {"box": ["cube", "brick", "plank"]}}, {"shape": ["plank"], "stable": ["yes"]}
    model = gw.train(rows, "stable", model="version-space", value_hierarchy=groups, test=test)
    assert model.training.evaluation.scores[0].value == 1
    assert not any("never saw" in note for note in model.training.notes)
