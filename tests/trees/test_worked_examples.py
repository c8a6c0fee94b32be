"""The textbooks' numbers for ID3 and CART."""

import polars as pl
import pytest
from support import shared

import glasswood as gw
from glasswood.data.encode import training_table
from glasswood.learn.options import Options, Watcher
from glasswood.learn.registry import LEARNERS
from glasswood.models.wording import conditions_text


def typed(text):
    names, *rows = (line.split() for line in text.strip().splitlines())
    return pl.DataFrame(rows, names, orient="row")


TENNIS = typed("""
    Outlook Temperature Humidity Wind PlayTennis
    Sunny Hot High Weak No
    Sunny Hot High Strong No
    Overcast Hot High Weak Yes
    Rain Mild High Weak Yes
    Rain Cool Normal Weak Yes
    Rain Cool Normal Strong No
    Overcast Cool Normal Strong Yes
    Sunny Mild High Weak No
    Sunny Cool Normal Weak Yes
    Rain Mild Normal Weak Yes
    Sunny Mild Normal Strong Yes
    Overcast Mild High Strong Yes
    Overcast Hot Normal Weak Yes
    Rain Mild High Strong No
""")


def learn(frame, learner="id3", target=None, **options):
    target, steps = target or frame.columns[-1], []
    table = training_table(frame.drop(target), frame[target], task="classification")
    model = LEARNERS[learner].fit(table, Options(**options), Watcher(steps=steps))
    return model, {conditions_text(model.schema, step.path): step for step in steps}


def leaves(model):
    return {conditions_text(model.schema, r.conditions): (r.prediction, r.weight) for r in model.rules()}


def gains(step):
    return [candidate.gain for candidate in step.candidates]


def test_play_tennis_arithmetic():
    _, steps = learn(TENNIS)
    root = steps["always"]
    assert root.impurity == pytest.approx(0.9403, abs=1e-4)
    assert gains(root) == pytest.approx([0.2467, 0.0292, 0.1518, 0.0481], abs=1e-4)
    assert [c.split_info for c in root.candidates] == pytest.approx([1.5774, 1.5567, 1, 0.9852], abs=1e-4)
    assert gains(steps["Outlook is Sunny"]) == pytest.approx([0.5710, 0.9710, 0.0200], abs=1e-4)
    assert gains(steps["Outlook is Rain"]) == pytest.approx([0.0200, 0.0200, 0.9710], abs=1e-4)


def test_play_tennis_tree():
    model, _ = learn(TENNIS)
    assert model.n_nodes == 8
    assert leaves(model) == {
        "Outlook is Overcast": ("Yes", 4),
        "Outlook is Sunny and Humidity is High": ("No", 3),
        "Outlook is Sunny and Humidity is Normal": ("Yes", 2),
        "Outlook is Rain and Wind is Strong": ("No", 2),
        "Outlook is Rain and Wind is Weak": ("Yes", 3),
    }


def test_a_minimum_gain_stops_growth():
    assert [learn(TENNIS, min_gain=least)[0].n_leaves for least in (0.24, 0.25)] == [5, 1]


def test_a_unique_column_wins_under_gain_and_ratio():
    model, steps = learn(TENNIS.select(pl.format("D{}", pl.int_range(14)).alias("Day"), pl.all()))
    day = steps["always"].candidates[0]
    assert (day.gain, day.gain / day.split_info) == pytest.approx((0.9403, 0.2470), abs=1e-4)
    assert model.n_leaves == 14


def test_thresholds_are_midpoints():
    _, steps = learn(pl.DataFrame({"degrees": [40, 48, 60, 72, 80, 90], "play": list("NNYYYN")}))
    (first,), (second,) = steps["always"].candidates, steps["degrees > 54"].candidates
    assert (first.threshold, first.gain, second.threshold) == pytest.approx((54, 0.4591, 85), abs=1e-4)


def test_the_first_column_wins_an_exact_tie():
    frame = gw.read_table(shared("examples/stay_or_run.csv"))
    model, steps = learn(frame)
    assert gains(steps["always"]) == pytest.approx([0.2516, 0, 0.2516], abs=1e-4)
    assert {text: label for text, (label, _) in leaves(model).items()} == {
        "Damage is Low": "Stay",
        "Damage is Medium and Situation is Anonymous": "Run",
        "Damage is Medium and Situation is Seen": "Stay",
        "Damage is High and Situation is Anonymous": "Stay",
        "Damage is High and Situation is Seen": "Run",
    }
    reordered, _ = learn(frame.select("Damage", "Explanation", "Situation", frame.columns[-1]))
    assert leaves(reordered)["Damage is High and Explanation is Good"] == ("Stay", 1)
    by_ratio, steps = learn(frame, "c45", min_leaf=1, prune=False)
    ratios = [candidate.gain / candidate.split_info for candidate in steps["always"].candidates]
    assert ratios == pytest.approx([0.1588, 0, 0.2740], abs=1e-4)
    assert leaves(by_ratio)["Explanation is Good"][0] == "Stay"


@pytest.mark.parametrize(("learner", "n_leaves"), [("id3", 4), ("cart", 4), ("tree", 4), ("c45", 1)])
def test_xor_needs_a_test_that_gains_nothing(learner, n_leaves):
    frame = pl.DataFrame({"a": list("ffTT") * 2, "b": list("fTfT") * 2, "xor": list("0110") * 2})
    assert learn(frame, learner)[0].n_leaves == n_leaves


@pytest.mark.parametrize(
    ("criterion", "impurity", "threshold", "gain"),
    [("gini", 0.4960, 30.5, 0.213502), ("entropy", 0.9942, 32.5, 0.364382)],
)
def test_homes_in_san_francisco_and_new_york(criterion, impurity, threshold, gain):
    homes = gw.read_table(shared("examples/homes_sf_ny.csv"))
    model, steps = learn(homes, "cart", "in_sf", criterion=criterion, prune=False)
    best = max(steps["always"].candidates, key=lambda candidate: candidate.gain)
    assert steps["always"].impurity == pytest.approx(impurity, abs=1e-4)
    assert (model.schema.columns[best.column].name, best.threshold) == ("elevation", threshold)
    assert best.gain == pytest.approx(gain, abs=1e-6)
    assert leaves(model)["elevation > 37 and price > 579450"] == (1, 159)
    assert (model.predict(homes) == homes["in_sf"].to_numpy()).all()
    assert model.depth == 10
