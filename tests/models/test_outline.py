from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_models import chain, every_row, random_tree
from rich.cells import cell_len

from glasswood.data.encode import training_table
from glasswood.learn.options import Options
from glasswood.learn.registry import learner_named
from glasswood.models.outline import rules_text, tree_text

WEATHER = pl.DataFrame(
    {
        "sky": ["rain"] * 12 + ["sun"] * 20,
        "wind": [5] * 10 + [30] * 2 + [5, 30] * 10,
        "play": ["no"] * 10 + ["yes"] * 22,
    }
)


def fitted(learner, frame=WEATHER, **options):
    return learner_named(learner).fit(training_table(frame[:, :-1], frame[:, -1]), Options(**options))


def test_the_tree():
    assert str(fitted("c45")).splitlines() == [
        "node                    play  share  rows",
        "   0  all rows",
        "   1  ├─ sky is rain",
        "   3  │  ├─ wind ≤ 5  → no     100%    10",
        "   4  │  └─ wind > 5  → yes    100%     2  thin",
        "   2  └─ sky is sun   → yes    100%    20",
        "",
        "thin: fewer than 10 training rows.",
    ]


def test_rules_speak_the_users_terms():
    rules = fitted("c45").rules()
    first = rules[0]
    assert first.text == "if sky is rain and wind ≤ 5 then play = no"
    assert (first.prediction, first.support, first.confidence) == ("no", 10, 1)
    assert repr(rules).splitlines()[0] == (
        f"Rule 1: {first.text} (support 10 rows, confidence 100%, 95% interval 72% to 100%)"
    )


def test_rules_say_what_happens_to_rows_that_meet_none():
    assert "average of the rules" in rules_text(fitted("c45"))
    stopping = rules_text(fitted("id3"))
    assert "if sky is blank or a category with no rule here then play = yes" in stopping
    assert "A blank in wind takes, at each test, the side that had more" in stopping
    assert "A new category in sky takes, at each test, the side that had more" in rules_text(
        fitted("cart", prune=False)
    )


@given(st.integers(0, 2**32))
def test_a_row_meets_the_rule_of_its_leaf_and_no_other(seed):
    model = random_tree(seed)
    space = every_row(model.schema)
    row, node, share = model.walker.arrivals(space)
    direct = np.ones(len(row), bool) if share is None else np.bincount(row)[row] == 1
    for rule in model.rules():
        meets = np.ones(space.n_rows, bool)
        for condition in rule.conditions:
            meets &= condition.holds(space.column(condition.column))
        assert set(np.flatnonzero(meets)) <= set(row[direct & (node == rule.node)])
        known = ~np.isnan(space.keys).any(axis=1)
        assert meets[row[known[row] & (node == rule.node)]].all()
    assert rules_text(model).count("Rule ") == tree_text(model).count("→") == model.n_leaves


def test_a_decision_by_cost_is_marked_and_explained():
    model = replace(fitted("cart", max_depth=0), costs=np.array([[0, 5.0], [1, 0]]))
    for text in (tree_text(model), rules_text(model)):
        assert "31%" in text and "by cost: not the likeliest class" in text


def test_a_chain_prints_in_linear_size():
    text = tree_text(chain(5000))
    assert text.count("→") == 5001
    assert max(map(len, text.splitlines())) < 110
    assert len(rules_text(chain(5000))) < 200 * 5001


@pytest.mark.parametrize("max_lines", [8, 20, 50])
def test_max_lines_folds_the_small_subtrees(max_lines):
    many = pl.DataFrame({"x": [f"c{at}" for at in range(200)], "y": ["a", "b"] * 100})
    for model in (chain(200), fitted("id3", many)):
        text = tree_text(model, max_lines)
        assert max_lines // 2 <= len(text.splitlines()) <= max_lines
        assert f"the top of a tree of {model.n_leaves} leaves" in text
    assert tree_text(fitted("c45"), 20) == tree_text(fitted("c45"))


def test_wide_characters_line_up():
    lines = str(fitted("id3", pl.DataFrame({"天气": ["晴", "ra\nin"], "y": ["a", "b"]}))).splitlines()
    assert len({cell_len(line.split("→")[0]) for line in lines if "→" in line}) == 1
    assert any("ra\\nin" in line for line in lines)


def test_max_lines_cuts_between_rules():
    lines = rules_text(chain(200), 15).splitlines()
    assert len(lines) <= 15
    assert lines[-3:] == ["  then y = even", "", "… and so on, 201 rules in all."]
