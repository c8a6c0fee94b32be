"""The picture and the report of fuzzy models, the latter in Chromium."""

from datetime import date, timedelta
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from report.test_browser import FLAWS, PHONE, visit  # noqa: F401

import glasswood as gw
from glasswood.errors import ExportError
from glasswood.export.picture.memberships import outline
from glasswood.models.fuzzy.terms import Slope, Term
from glasswood.report import notebook_html

EXAMPLES = Path(__file__).parents[2] / "examples"
HOSTILE = "</script><img src=x> 晴"
NAMES = ["tuned", "number", "bells", "simplified", "given", "odd"]


@cache
def case(name):
    if name == "odd":
        rng = np.random.default_rng(0)
        days, sizes, tiny = rng.integers(0, 900, 300), rng.integers(0, 4, 300), rng.normal(size=300)
        frame = pl.DataFrame(
            {
                HOSTILE: tiny * 1e-9,
                "day": [date(2020, 1, 1) + timedelta(int(day)) for day in days],
                "size": np.array(["S", "M", "L", "XL"])[sizes],
                "y": np.where(tiny + days / 300 + sizes > 3, HOSTILE, "no"),
            }
        )
        estimator = gw.FuzzyTreeClassifier(10, kinds={"size": ["S", "M", "L", "XL"]})
        return estimator.fit(frame.drop("y"), frame["y"]).model_, frame
    if name == "given":
        frame = pl.DataFrame(
            {"Sky.Clear": [1, 0.8, 0.3, 0] * 4, "Sky.Grey": [0, 0.2, 0.7, 1] * 4}, strict=False
        )
        frame = frame.with_columns(y=pl.Series(["go", "go", "stay", "stay"] * 4))
        return gw.MinAmbiguityClassifier().fit(frame.drop("y"), frame["y"]).model_, frame
    target = "body_mass_g" if name == "number" else "species"
    frame = pl.read_csv(EXAMPLES / "penguins.csv", null_values="NA").drop_nulls(target)
    estimator = {
        "tuned": gw.FuzzyTreeClassifier(),
        "number": gw.FuzzyTreeRegressor(8),
        "bells": gw.FuzzyID3Classifier(shape="gaussian", max_depth=2),
        "simplified": gw.MinAmbiguityClassifier(),
    }[name]
    model = estimator.fit(frame.drop(target), frame[target]).model_
    return (gw.simplify(model, frame, frame[target]) if name == "simplified" else model), frame


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("with_data", [True, False])
def test_nothing_overlaps_or_is_cut_off(visit, name, with_data):  # noqa: F811
    model, frame = case(name)
    page = visit(model.report(frame if with_data else None), **({} if with_data else {"viewport": PHONE}))
    page.focus("#what-if :is(input, select)")
    assert page.evaluate(FLAWS) == []
    graded = [index for index in model.used_columns if model.terms.get(index)]
    assert page.locator("#terms .curve").count() == sum(len(model.terms[index]) for index in graded)
    assert page.locator("#terms .band").count() == len(graded) * with_data
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("name", ["tuned", "bells", "simplified"])
def test_the_form_shows_each_rule_that_fires_and_how_strongly(visit, name):  # noqa: F811
    model, frame = case(name)
    page = visit(model.report(frame))
    row = frame.row(0, named=True) | {
        "island": "Dream",
        "bill_length_mm": 43.0,
        "flipper_length_mm": 205,
        "bill_depth_mm": 16.5,
    }
    for label in page.locator("#what-if label").all():
        field, value = label.locator("input, select"), str(row[label.locator("span").inner_text()])
        field.focus()
        field.select_option(label=value) if label.locator("select").count() else field.fill(value)
    strengths = model.strengths(model.encode(row))[0]
    assert np.count_nonzero(strengths >= 0.005) > 1
    assert page.inner_text("#answer .decision") == model.predict(row)[0]
    assert f"fires at {strengths.max():.2f}" in page.locator("#answer .because").first.inner_text()
    lit = page.locator(".rules .on-path th").all_text_contents()
    assert list(map(int, lit)) == (np.flatnonzero(strengths >= 0.005) + 1).tolist()
    if name != "simplified":
        shown = filter(None, page.locator(".gw-strength").all_text_contents())
        assert sorted(shown) == sorted(f"{strength:.2f}" for strength in strengths if strength >= 0.005)


def test_the_form_says_when_no_rule_fires(visit):  # noqa: F811
    model, frame = case("given")
    page = visit(model.report(frame))
    for field in page.locator("#what-if input").all():
        field.fill("0")
    assert model.fallback_text in page.inner_text("#answer .problem")
    page.locator("#what-if input").first.fill("2")
    assert "between 0 and 1" in page.inner_text("#answer")


@pytest.mark.parametrize("name", ["tuned", "number", "bells", "odd"])
def test_the_picture_draws_a_line_for_each_soft_branch(name):
    model, _ = case(name)
    paths = ElementTree.fromstring(model.export("svg")).iterfind(".//{*}path[@class='gw-term']")
    assert len(list(paths)) == sum(isinstance(edge.term, Term) for edge in model.edges[1:]) > 0
    assert "gw-term" in notebook_html(model)


def test_simplified_rules_have_no_picture():
    with pytest.raises(ExportError, match="Only a tree"):
        case("simplified")[0].export("svg")


@pytest.mark.parametrize("curve", ["linear", "smooth", "sigmoid", "gaussian"])
def test_an_outline_follows_its_term(curve):
    term, keys = Term("medium", Slope(1, 5, curve), Slope(7, 2, curve)), np.linspace(0, 10, 501)
    traced = np.interp(keys, *outline(term, 0, 10))
    np.testing.assert_allclose(traced, term.degrees(keys), atol=1e-12 if curve == "linear" else 0.03)
