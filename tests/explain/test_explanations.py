import json
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from random_models import chain
from sklearn.tree import DecisionTreeClassifier
from support import shared_table

import glasswood as gw
from glasswood.data.encode import training_table
from glasswood.errors import DataError, DataWarning, OptionError
from glasswood.explain import changes
from glasswood.learn.options import Options
from glasswood.learn.registry import learner_named
from glasswood.models.from_sklearn import from_sklearn


def fitted(columns, y, learner="cart", task=None, **options):
    table = training_table(pl.DataFrame(columns), pl.Series("loan", y), task=task)
    return learner_named(learner).fit(table, Options(prune=False, **options))


@pytest.fixture(scope="module")
def loans():
    """A loan is granted to owners aged 31 to 45."""
    ages, homes = list(range(20, 60)) * 2, ["own"] * 40 + ["rent"] * 40
    granted = [
        "yes" if 30 < age <= 45 and home == "own" else "no" for age, home in zip(ages, homes, strict=True)
    ]
    return fitted({"age": ages, "home": homes}, granted)


def test_the_whole_text(loans):
    assert str(loans.explain({"age": 43, "home": "own"})) == (
        """\
loan = yes (probability 100%)

Because (rule 2, node 6)
  home is own
  30.5 < age ≤ 45.5   this row: 43

Evidence
  Of 15 rows like this in training, 100% had yes (95% interval 80% to 100%).

Contributions to the probability of yes
  all rows    18.8%
  age        +62.5%
  home       +18.8%
  this row   100.0%

Smallest change that alters the decision
  Set age to 46 (now 43).
  Then loan = no (probability 100%)."""
    )


def test_locked_columns_stay(loans):
    row = {"age": 43, "home": "own"}
    assert loans.explain(row, locked="Age").change.values == {"home": "rent"}
    stuck = loans.explain(row, locked=["age", "home"])
    assert stuck.change is None and stuck.search_complete
    assert "no other values of the unlocked columns" in str(stuck)
    with pytest.raises(DataError, match="Did you mean 'age'"):
        loans.explain(row, locked=["agee"])


def test_two_columns_change_when_one_is_not_enough(loans):
    assert loans.explain({"age": 22, "home": "rent"}).change.values == {"age": 31, "home": "own"}


def test_a_row_may_be_a_dict_a_sequence_or_a_frame(loans):
    row = {"age": 43, "home": "own"}
    expected = loans.explain(row)
    for form in ([43, "own"], (43, "own"), np.array([43, "own"], object), pl.DataFrame([row]), [[43, "own"]]):
        assert loans.explain(form) == expected
    with pytest.raises(DataError, match="one row, not 2"):
        loans.explain(pl.DataFrame([row, row]))
    with pytest.raises(OptionError, match="model_"):
        gw.reason_columns(gw.CARTClassifier(), [row])


START = datetime(2024, 3, 1)


@pytest.mark.parametrize(
    ("low", "high", "just_above"),
    [
        (22, 23, 23),
        (0.29, 0.3, 0.3),
        (-1.25, -1.24, -1.24),
        (2**53, 2**53 + 1, 2**53 + 1),
        (date(2024, 2, 28), date(2024, 2, 29), date(2024, 2, 29)),
        (START + timedelta(seconds=1), START + timedelta(seconds=2), START + timedelta(seconds=2)),
    ],
)
def test_a_change_is_the_next_value_in_the_columns_own_unit(low, high, just_above):
    model = fitted({"x": [low, high]}, ["no", "yes"])
    up, down = model.explain({"x": low}), model.explain({"x": high})
    assert (up.change.values, down.change.values) == ({"x": just_above}, {"x": low})
    assert type(up.change.values["x"]) is type(just_above)
    json.dumps(up.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    "values",
    [
        (1e-8, 5e-8, 9e-8),
        (1.0, np.nextafter(1.0, 2), np.nextafter(np.nextafter(1.0, 2), 2)),
        (0.0, 1e-300, 2e-300),
        (-1e308, 1e308, 1.7e308),
        (-np.inf, 0.0, np.inf),
    ],
)
@pytest.mark.filterwarnings("error")
def test_extreme_numbers_get_a_change_that_holds(values):
    model = fitted({"x": list(map(float, values))}, ["no", "yes", "no"])
    for value in values:
        explanation = model.explain({"x": value})
        assert model.predict(explanation.change.values)[0] != explanation.prediction
        json.dumps(explanation.to_dict(), allow_nan=False)


def test_distance_counts_in_standard_deviations():
    rows = [(age, income) for age in range(20, 60) for income in range(0, 100_000, 5_000)]
    ages, incomes = zip(*rows, strict=True)
    model = fitted({"age": ages, "income": incomes}, [age > 40 or income > 50_000 for age, income in rows])
    assert list(model.explain({"age": 35, "income": 50_000}).change.values) == ["income"]
    assert list(model.explain({"age": 39, "income": 20_000}).change.values) == ["age"]


def test_an_imported_tree_still_gets_whole_numbers():
    model = from_sklearn(DecisionTreeClassifier().fit([[1], [22], [23], [40]], [0, 0, 1, 1]), ["age"])
    assert model.explain({"age": 5}).change.values == {"age": 23}


def test_costs_are_spelled_out():
    model = replace(fitted({"x": [1] * 10}, ["good"] * 7 + ["bad"] * 3), costs=np.array([[0, 5.0], [1, 0]]))
    text = str(model.explain({"x": 1}))
    assert "loan = bad (probability 30%)" in text
    assert "good is likelier (70%), but deciding good would cost 1.5 on average, against 0.7 for bad." in text


SKIES = {"sky": ["sun"] * 6 + ["rain"] * 2}, ["yes"] * 6 + ["no"] * 2


def test_a_blend_lists_its_parts_and_the_change_fills_the_blank():
    explanation = fitted(*SKIES, "c45").explain({"sky": None})
    assert [reason.text for reason in explanation.reasons] == ["sky is blank"]
    assert [(part.share, part.outcome.prediction) for part in explanation.parts] == [
        (0.75, "yes"),
        (0.25, "no"),
    ]
    assert explanation.rule is None and explanation.change.values == {"sky": "rain"}


def test_an_unseen_category_is_named_as_such():
    with pytest.warns(DataWarning):
        stopped, routed = (fitted(*SKIES, learner).explain({"sky": "fog"}) for learner in ("id3", "cart"))
    assert (stopped.node, stopped.reasons[0].text) == (0, "sky is a value not seen in training")
    assert routed.reasons[0].text == "sky is a value not seen in training (treated as sun)"


def test_regression():
    model = fitted({"rooms": [1, 1, 4, 4]}, [100.0, 120.0, 300.0, 320.0], task="regression")
    explanation = model.explain({"rooms": 1})
    assert (explanation.prediction, explanation.base, explanation.contributions) == (
        110,
        210,
        {"rooms": -100},
    )
    assert (explanation.change.values, explanation.change.prediction) == ({"rooms": 3}, 310)
    assert "confidence" not in gw.reason_columns(model, [[1]]).columns


def test_the_default_rule_says_what_the_row_missed(loans):
    X = pl.DataFrame({"age": list(range(20, 60)) * 2, "home": ["own"] * 40 + ["rent"] * 40})
    rules = gw.simplify(loans, X, loans.predict(X))
    frame = gw.reason_columns(rules, pl.DataFrame({"age": [22, 50, 40], "home": ["own", "own", "rent"]}))
    assert frame["reason"].to_list() == ["age ≤ 30.5", "age > 45.5", "home is rent"]


def test_a_search_that_is_cut_short_says_so(loans, monkeypatch):
    monkeypatch.setattr(changes, "MOST_STEPS", 1)
    monkeypatch.setattr(changes, "_STEPS_A_RUN", 0)
    row = {"age": 22, "home": "rent"}
    assert "met its limit" in str(loans.explain(row))
    assert gw.reason_columns(loans, row)["change"].to_list() == ["the search was cut short"]


def test_no_rows_give_an_empty_frame(loans):
    rows = pl.DataFrame({"age": [22], "home": ["own"]})
    assert gw.reason_columns(loans, rows.clear()).schema == gw.reason_columns(loans, rows).schema


def test_blocks_do_not_show(loans, monkeypatch):
    rows = pl.DataFrame({"age": range(20, 60), "home": ["own", "rent"] * 20})
    whole = gw.reason_columns(loans, rows)
    monkeypatch.setattr("glasswood.explain.columns._CELLS_A_BLOCK", 100)
    assert gw.reason_columns(loans, rows).equals(whole)


def test_a_chain_5000_deep():
    explanation = chain(5000).explain({"x": 4000})
    assert [reason.text for reason in explanation.reasons] == ["3999 < x ≤ 4000"]
    assert explanation.change.values["x"] in (3999, 4001)


def test_control_characters_do_not_reach_the_terminal():
    model = fitted({"a\x1b[2J": ["x\ny", "z"]}, ["\x07", "ok"])
    text = str(model.explain(["z"]))
    assert "x\\ny" in text and not {"\x1b", "\x07"} & set(text)


@pytest.mark.parametrize(
    ("name", "learner"),
    [("credit-g", "cart"), ("soybean", "c45"), ("colic", "c45"), ("vote", "id3"), ("auto-mpg", "cart")],
)
def test_typing_in_the_change_gives_the_promised_prediction(name, learner):
    frame = gw.read_table(shared_table(name))
    X = frame[:, :-1]
    model = learner_named(learner).fit(training_table(X, frame[:, -1]), Options())
    for row in X.sample(40, seed=0).iter_rows(named=True):
        explanation = model.explain(row)
        promised = explanation.change.prediction
        assert model.predict(row | explanation.change.values)[0] == promised != explanation.prediction
