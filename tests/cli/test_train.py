from dataclasses import fields
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support import shared, shared_table

import glasswood as gw
from glasswood.cli.learning import Learning
from glasswood.data.schema import Column, Schema, Target
from glasswood.learn.options import Options
from glasswood.learn.trees.costs import cost_matrix


def test_the_default_command_tells_the_whole_story(cli):
    result = cli("train penguins.csv --target SPECIES -o model.json --report report.html")
    story = [
        "344 rows, 7 inputs",
        "island (3)",
        "Tree: ",
        "5-fold cross-validation",
        "for always predicting Adelie",
        "The model beats the baseline.",
        "true \\ predicted",
        "recall",
        "Score against size",
        "this tree",
        "Stability",
    ]
    places = [result.out.index(part) for part in story]
    assert places == sorted(places)
    assert "Wrote model.json" in result.err and "Wrote" not in result.out
    training = gw.load("model.json").training
    assert training.evaluation.scores[0].value > 0.93 and training.stability.same_decisions > 0.9
    assert training.command.startswith("glasswood train penguins.csv")
    assert "Adelie" in Path("report.html").read_text()


def test_python_gives_the_same_model_and_results(cli):
    cli("train credit.csv --target class --cost bad=5 --seed 3 --folds 3 -o model.json")
    saved, frame = gw.load("model.json"), gw.read_table("credit.csv")
    for data in ("credit.csv", frame.to_pandas()):
        model = gw.train(data, "class", costs={"bad": 5}, random_state=3, folds=3)
        assert str(model) == str(saved)
        assert model.training.evaluation == saved.training.evaluation
        assert not gw.score(model, data).independent
    cost = saved.training.evaluation.scores[0]
    assert (cost.metric, cost.baseline, cost.beats_baseline) == ("cost", 0.7, True)


def test_no_folds_means_one_fit_and_no_score(cli):
    result = cli("train penguins.csv --target species --folds 0 --json").json
    assert result["evaluation"] is None and result["stability"] is None and result["n_leaves"] > 2


def test_too_few_rows_train_without_a_score(cli):
    Path("few.csv").write_text("x,y\n1,a\n2,a\n3,b\n4,b\n")
    assert "No score is given: there are too few rows (4)" in cli("train few.csv --target y -o m.json").out
    assert gw.load("m.json").training.evaluation is None


def test_noise_is_said_not_to_beat_the_baseline(cli):
    rng = np.random.default_rng(0)
    pl.DataFrame({"x": rng.normal(size=300), "y": rng.choice(["a", "b"], 300)}).write_csv("noise.csv")
    assert "does not beat the baseline" in cli("train noise.csv --target y --model cart --no-prune").out


def test_hold_outs_by_share_and_by_file(cli):
    by_share = cli("train credit.csv --target class --model c45 --test 0.25 --json").json
    assert (by_share["n_rows"], by_share["evaluation"]["n_rows"]) == (750, 250)
    frame = pl.read_csv("credit.csv")
    frame[:600].write_csv("old.csv")
    frame[600:].write_csv("new.csv")
    by_file = cli("train old.csv --target class --model c45 --test new.csv -o m.json --json").json[
        "evaluation"
    ]
    assert by_file == cli("evaluate m.json new.csv --json").json and by_file["independent"]
    assert "not independent" in cli("train old.csv --target class --model c45 --test old.csv").out


def test_group_folds_expose_a_model_that_only_recognises_its_groups(cli):
    rng = np.random.default_rng(0)
    patient = np.arange(60).repeat(10)
    columns = {"height": rng.normal(size=60)[patient], "ill": rng.choice(["no", "yes"], 60)[patient]}
    pl.DataFrame({"patient": patient, **columns}).write_csv("visits.csv")
    command = "train visits.csv --target ill --model cart --json"
    plain, grouped = cli(f"{command} --ignore patient").json, cli(f"{command} --group Patient").json
    assert plain["evaluation"]["scores"][0]["value"] > 0.95
    assert not grouped["evaluation"]["scores"][0]["beats_baseline"]
    assert [column["name"] for column in grouped["columns"]] == ["height"]
    assert grouped["n_leaves"] < plain["n_leaves"] / 2, "the inner folds must follow the groups too"


def test_time_folds_never_look_ahead(cli):
    days = np.random.default_rng(0).permutation(600)
    dates = np.datetime64("2024-01-01") + days
    pl.DataFrame({"day": dates, "x": days % 3, "y": np.where(days // 50 % 2, "a", "b")}).write_csv("days.csv")
    command = "train days.csv --target y --model cart --json"
    forward = cli(f"{command} --time day").json["evaluation"]
    assert (forward["method"], forward["n_rows"]) == ("5-fold cross-validation forward in day", 500)
    assert forward["scores"][0]["value"] < 0.6 < 0.9 < cli(command).json["evaluation"]["scores"][0]["value"]
    assert cli(f"{command} --time day --ignore day --test 0.2").json["evaluation"]["n_rows"] == 120


def test_weights_are_no_input_and_are_used_again(cli):
    Path("w.csv").write_text("x,n,y\n" + "1,9,a\n1,1,b\n1,1,b\n2,1,b\n" * 5)
    result = cli("train w.csv --target y --weight n --model id3 -o m.json --json").json
    assert [column["name"] for column in result["columns"]] == ["x"]
    assert cli("evaluate m.json w.csv --json").json["confusion"] == [[45, 0], [10, 5]]


def test_titanic_sets_text_aside_and_flags_the_leak(cli):
    path = str(shared_table("titanic"))
    out = cli("train --target survived --folds 0 -o m.json", path).out
    assert "Set aside 'name'" in out and "--ignore boat" in out
    assert "Allison" not in Path("m.json").read_text()
    kept = cli("train --target survived --folds 0 --type cabin=categorical --json", path).json
    assert "cabin" in [column["name"] for column in kept["columns"]]
    assert "It is still an input" in cli("train --target survived --folds 0 --model c45", path).out
    with pytest.warns(gw.DataWarning, match="may give 'survived' away"):
        gw.train(path, "survived", folds=0)


def test_a_rare_class_shows_its_recall_and_the_remedy_raises_it(cli):
    path = str(shared_table("sick"))
    plain, costly = (
        cli(f"train --target Class --json --test 0.5 --folds 0 {flag}", path).json
        for flag in ("", "--cost sick=5")
    )
    (rare,) = (finding["message"] for finding in plain["findings"] if finding["kind"] == "rare-class")
    assert "'sick' (6." in rare and "of rows, recall" in rare and "--cost sick=5" in rare
    assert costly["evaluation"]["classes"][1]["recall"] > plain["evaluation"]["classes"][1]["recall"]


def test_flipped_labels_are_named_by_their_row_from_1(cli):
    x = np.random.default_rng(0).permutation(400)
    y = x >= 200
    flipped = np.flatnonzero(np.isin(x, [30, 120, 333]))
    y[flipped] ^= True
    pl.DataFrame({"x": x, "y": y}).write_csv("flips.csv")
    findings = cli("train flips.csv --target y --json").json["findings"]
    (rows,) = (finding["rows"] for finding in findings if finding["kind"] == "mislabelled")
    assert set(flipped + 1) <= set(rows) and len(rows) <= 5


def test_steps_print_the_textbook_arithmetic(cli):
    out = cli("train --target PlayTennis --model id3 --steps", str(shared("examples/play_tennis.csv"))).out
    lines = [line.split() for line in out.splitlines()]
    assert "entropy 0.9403" in out and ["Outlook", "0.2467", "1.5774", "0.1564", "←", "chosen"] in lines


def test_a_long_tree_is_abridged_and_show_has_all_of_it(cli):
    out = cli("train credit.csv --target class --model c45 --folds 0 -o big.json").out
    assert "glasswood show big.json" in out and len(out.splitlines()) < 110
    assert cli("show big.json").out.count("→") == gw.load("big.json").n_leaves


def test_simplified_rules_have_the_same_honest_score_from_train_and_show(cli):
    command = "train credit.csv --target class --model c45 --json"
    direct, tree = cli(f"{command} --simplify").json, cli(f"{command} -o tree.json").json
    later = cli("show tree.json --rules --simplify credit.csv -o rules.json --json").json
    assert later["evaluation"] == direct["evaluation"] != tree["evaluation"]
    assert len(gw.load("rules.json").rules()) == direct["n_rules"] < tree["n_leaves"]


def test_every_option_of_a_learner_has_a_flag(tmp_path):
    (terms := tmp_path / "terms.toml").write_text("age = 5")
    schema = Schema((Column("Age", "numeric"),), Target("y", "classification", ("<=50K", ">50K")))
    flags = Learning(
        max_leaves=4,
        max_depth=3,
        min_leaf=2,
        cost=[">50k=5"],
        monotonic=["age=down"],
        class_weight=["<=50K=2"],
        prune="reduced-error",
        cv=3,
        seed=7,
        jobs=1,
        criterion="entropy",
        min_gain=0.1,
        confidence=0.2,
        subtree_raising=False,
        terms=str(terms),
        n_terms=4,
        shape="triangle",
        placement="clusters",
        alpha=0.4,
        beta=0.8,
        min_split=3,
        intersection="min",
        inference="sum-min",
        truth_weights=False,
        prior=["uniform"],
    )
    options = flags.options(schema)
    for field in fields(Options):
        # The command line always shows the out-of-bag score.
        has_flag = hasattr(flags, field.name) or field.name == "oob_score"
        assert has_flag or getattr(options, field.name) != field.default, field.name
    assert (options.n_terms, options.alpha, options.random_state) == (4, 0.4, 7)
    assert (options.costs, options.monotonic, options.class_weight) == (
        {">50K": 5},
        {"Age": -1},
        {"<=50K": 2},
    )


def test_costs_of_classes_and_of_single_mistakes_combine():
    target = Target("y", "classification", ("z", "a:b", "c"))
    costs = Learning(cost=["a:b:z=7", "a:b=3", "c:c=0.5"]).options(Schema((), target)).costs
    assert cost_matrix(costs, target).tolist() == [[0, 1, 1], [7, 0, 3], [1, 1, 0.5]]
