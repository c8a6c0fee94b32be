"""Every row of a small random model's whole space, checked against `predict` on every other row."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_models import every_row, random_rules, random_tree, table_of

from glasswood.data.schema import UNSEEN
from glasswood.explain import explain, reason_columns
from glasswood.explain.changes import smallest_changes
from glasswood.models.conditions import OneOf
from glasswood.models.rule_model import RuleModel
from glasswood.models.scales import amounts
from glasswood.models.tree import BLEND

seeds = st.integers(0, 2**32)
both_kinds = pytest.mark.parametrize("make", [random_tree, random_rules])


def may_be_blanked(model, index):
    """Only a column that the model asks "is it blank?" of, and never blends."""
    if isinstance(model, RuleModel):
        tests = [test for rule in model.ordered_rules for test in rule.conditions if test.column == index]
        return any(isinstance(test, OneOf) and not test.categories for test in tests)
    here = model.tree.column == index
    return np.isposinf(model.tree.threshold[here]).any() and not (model.tree.blank[here] == BLEND).any()


def efforts(model, row, others, locked):
    """The changed columns and the distance to each other row; infinite where a change is not allowed."""
    spreads = {scale.column: scale.spread for scale in model.training.scales}
    counts, distances = np.zeros(len(others)), np.zeros(len(others))
    for index, column in enumerate(model.schema.columns):
        old, new = row[index], others[:, index]
        changed = (new != old) & ~(np.isnan(new) & np.isnan(old))
        barred = (np.isnan(new) & (not may_be_blanked(model, index))) | (new == UNSEEN) | (index in locked)
        spread = np.nan if column.is_unordered else spreads.get(index, len(column.categories) - 1)
        gaps = np.abs(amounts(column, new) - amounts(column, np.array([old]))) / spread
        counts += np.where(changed & barred, np.inf, changed)
        distances += changed * np.nan_to_num(gaps, nan=1.0)
    return counts, distances


@both_kinds
@given(seed=seeds)
def test_a_change_alters_the_decision_and_none_is_smaller(make, seed):
    model, rng = make(seed), np.random.default_rng(seed)
    space = every_row(model.schema)
    decisions = model.decisions(space)
    locked = np.flatnonzero(rng.random(len(model.schema.columns)) < 0.2).tolist()
    changes = smallest_changes(model, space, locked)
    changed = space.keys.copy()
    changed[changes.row, changes.column] = changes.key
    after = model.decisions(table_of(model.schema, changed))
    assert not changes.gave_up.any()
    assert np.array_equal(after, model.decide(changes.values))
    assert np.array_equal(np.flatnonzero(~np.isclose(after, decisions)), np.unique(changes.row))
    for row in rng.choice(space.n_rows, 40):
        rivals = space.keys[~np.isclose(decisions, decisions[row])]
        least = min(zip(*efforts(model, space.keys[row], rivals, locked), strict=True), default=(np.inf, 0))
        (count,), (distance,) = efforts(model, space.keys[row], changed[[row]], locked)
        assert (count, distance) == pytest.approx((0, 0) if least[0] == np.inf else least)


@both_kinds
@given(seed=seeds)
def test_contributions_sum_to_the_answer(make, seed):
    model = make(seed)
    space = every_row(model.schema)
    frame, values = reason_columns(model, space), model.values(space)
    decided = model.decide(values) if len(model.classes) else np.zeros(space.n_rows, int)
    total = frame.select("base", "^contribution_.*$").sum_horizontal().to_numpy()
    assert total == pytest.approx(values[np.arange(space.n_rows), decided], abs=1e-12)
    if make is random_tree:
        assert np.array_equal(frame["base"], model.tree.value[0, decided])


@both_kinds
@given(seed=seeds)
def test_rows_with_the_same_reason_get_the_same_decision(make, seed):
    model = make(seed)
    space = every_row(model.schema)
    frame = reason_columns(model, space).with_columns(decision=model.decisions(space).round(9))
    assert frame.n_unique(["reason", "rule"]) == frame.n_unique(["reason", "rule", "decision"])


@both_kinds
@given(seed=seeds)
def test_one_row_is_explained_as_it_is_in_a_file(make, seed):
    model = make(seed)
    space = every_row(model.schema)
    frame = reason_columns(model, space)
    for row in np.random.default_rng(seed).choice(space.n_rows, 4).tolist():
        alone, in_file = space.take(np.array([row])), frame.row(row, named=True)
        explanation = explain(model, alone)
        assert explanation.prediction == pytest.approx(model.predict(alone)[0])
        assert (explanation.rule, explanation.outcome.support) == (in_file["rule"], in_file["support"])
        assert explanation.outcome.interval == (in_file["interval_low"], in_file["interval_high"])
        if explanation.reasons:
            assert " and ".join(reason.text for reason in explanation.reasons) == in_file["reason"]
        columns = [reason.cell.column for reason in explanation.reasons]
        assert len(columns) == len(set(columns))
        assert "nothing" not in in_file["reason"]
        for name, contribution in explanation.contributions.items():
            assert contribution == pytest.approx(in_file[f"contribution_{name}"])
        change = explanation.change
        assert (change and change.prediction) == pytest.approx(in_file["prediction_if_changed"])
        assert explanation.outcome.prediction_text in str(explanation)
        assert json.loads(json.dumps(explanation.to_dict(), allow_nan=False))["rule"] == in_file["rule"]
