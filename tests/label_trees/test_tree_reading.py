"""A multi-label tree's text, rules, reasons and file."""

import json

import numpy as np
import polars as pl
import pytest
from label_cases import random_label_tree, songs
from made_up import random_rows
from support import ROOT

import glasswood as gw
from glasswood.errors import ModelFileError
from glasswood.explain import reason_columns
from glasswood.models.outline import rules_text

pytestmark = pytest.mark.filterwarnings("ignore::glasswood.errors.DataWarning")


@pytest.fixture(scope="module")
def learned():
    frame, moods = songs()
    return gw.MultiLabelTree().fit(frame, moods).model_, frame, moods


def test_each_rule_has_the_labels_and_figures_of_its_rows(learned):
    model, frame, moods = learned
    table, predicted = model.encode(frame), model.predict(frame)
    for rule in model.rules():
        rows = np.flatnonzero(
            np.all([one.holds(table.column(one.column)) for one in rule.conditions], axis=0)
        )
        assert {frozenset(predicted[row]) for row in rows} == {frozenset(rule.prediction)}
        shares = [np.mean([label in moods[row] for row in rows]) for label in rule.prediction]
        assert (rule.support, rule.confidence) == (len(rows), pytest.approx(np.mean(shares)))
        assert f"→ {rule.outcome.shares_text()}" in str(model)
        assert f"then {rule.conclusion}" in rules_text(model)
    assert str(model.thresholds) in str(model)


@pytest.mark.parametrize("seed", range(8))
def test_reasons_agree_with_predict_and_changes_hold(seed):
    model, frame = random_label_tree(seed), random_rows(seed, 12)
    table = model.encode(frame)
    predicted, scores, columns = (
        model.predict(table),
        model.predict_proba(table),
        reason_columns(model, table),
    )
    sums = columns.select(pl.sum_horizontal("base", pl.selectors.starts_with("contribution_"))).to_series()
    np.testing.assert_allclose(sums, scores.max(axis=1), atol=1e-12)
    for row in range(len(frame)):
        why = model.explain(table.take(np.array([row])))
        assert set(why.prediction) == set(predicted[row])
        assert why.rule == columns["rule"][row]
        assert set(why.by_label) >= set(why.prediction)
        for label, parts in why.by_label.items():
            assert parts.score == pytest.approx(why.probabilities[label])
        assert (why.change is None) == (columns["prediction_if_changed"][row] is None)
        assert why.change is None or set(why.change.prediction) != set(why.prediction)
        assert json.loads(json.dumps(why.to_dict()))["prediction"] == list(why.prediction)
        assert "\x1b" not in str(why)


def test_the_smallest_change_gives_the_labels_that_it_says_and_respects_locks(learned):
    model, frame, _ = learned
    for row in frame.head(10).rows(named=True):
        change = model.explain(row, locked=["key", "voice"]).change
        assert list(change.values) == ["tempo"]
        assert set(model.predict(row | change.values)[0]) == set(change.prediction)
    assert model.explain(row, locked=frame.columns).change is None


@pytest.mark.parametrize("seed", range(12))
def test_the_file_gives_back_the_same_scores(seed, tmp_path):
    model = random_label_tree(seed)
    model.save(tmp_path / "model.json")
    loaded = gw.load(tmp_path / "model.json")
    assert (loaded.tree.value == model.tree.value).all()
    assert loaded.predict(random_rows(seed)) == model.predict(random_rows(seed))
    assert str(loaded) == str(model)


def test_the_file_holds_only_the_labels_present(tmp_path):
    kinds = np.arange(40) % 4
    gw.MultiLabelTree().fit(kinds[:, None], np.eye(500, dtype=int)[kinds]).model_.save(
        tmp_path / "model.json"
    )
    nodes = json.loads((tmp_path / "model.json").read_text())["model"]["nodes"]
    assert [len(node["labels"]) for node in nodes if "test" not in node] == [1] * 4


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda body: body["nodes"][1]["labels"].update(angry=1), "not in the schema"),
        (lambda body: body["nodes"][1]["labels"].update(sad=1e6), "above its node's weight"),
        (lambda body: body["nodes"][1].update(weight=-1), "negative"),
        (lambda body: body["nodes"][0]["test"].update(blank="blend"), "blends"),
        (lambda body: body["nodes"].pop(), "missing"),
        (lambda body: body.update(smoothing=-1), "smoothing"),
        (lambda body: body["thresholds"].update(by_label=[0.5]), "thresholds"),
    ],
)
def test_a_damaged_file_is_refused(learned, damage, message, tmp_path):
    learned[0].save(path := tmp_path / "model.json")
    content = json.loads(path.read_text())
    damage(content["model"])
    path.write_text(json.dumps(content))
    with pytest.raises(ModelFileError, match=message):
        gw.load(path)


@pytest.mark.parametrize("name", ["ml-tree", "ml-forest"])
def test_files_of_format_version_1_still_open_and_predict(name):
    saved = ROOT / "tests/models/saved/version-1/label-trees"
    model, expected = gw.load(saved / f"{name}.json"), pl.read_csv(saved / f"{name}.csv")
    for column in model.answer_columns(model.encode(expected)):
        assert column.to_list() == pytest.approx(expected[column.name].to_list(), abs=1e-12)
