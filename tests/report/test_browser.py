"""The report in headless Chromium."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from report_cases import HOSTILE, NAMES, case

from glasswood.export.picture import svg
from glasswood.models.wording import label_text, percent, rough_number, visible
from glasswood.report import notebook_html, report

FLAWS = Path(__file__).with_name("flaws.js").read_text()
DESKTOP, PHONE, PAPER = ({"width": width, "height": 900} for width in (1440, 375, 700))
A4_HEIGHT = 1016
SHOWN = ".gw-node:not(.hidden)"
PLACES = """() => [...document.querySelectorAll(".gw-node, .gw-edge")]
    .map((part) => part.getAttribute("transform") ?? part.getAttribute("d"))
    .flatMap((text) => text.match(/[-\\d.]+/g).map(Number))"""


@cache
def page_of(name):
    model, frame = case(name)
    return report(model, frame, include_rows=name == "hostile")


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a file offline, and fails the test on any console message, error or further request."""
    trouble, pages = [], []

    def open_page(text, suffix=".html", **options):
        path = tmp_path / f"{len(pages)}{suffix}"
        path.write_text(text, "utf-8")
        pages.append(page := browser.new_page(**{"viewport": DESKTOP, "offline": True, **options}))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.set_default_timeout(20_000)
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert trouble == []


def press(page, action):
    page.click(f"[data-action={action}]")


def width_of_tree(page):
    return page.locator(".gw-tree").bounding_box()["width"]


@pytest.mark.parametrize("name", NAMES)
def test_nothing_overlaps_or_is_cut_off(visit, name):
    page = visit(page_of(name))
    assert page.evaluate(FLAWS) == []
    if name != "rules":
        press(page, "unfold")
        assert page.evaluate(FLAWS) == []
    page.set_viewport_size(PHONE)
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.evaluate(FLAWS) == []
    page.set_viewport_size(PAPER)
    page.emulate_media(media="print")
    assert page.evaluate(FLAWS) == []


@pytest.mark.parametrize("name", ["penguins", "soybean", "regression", "long-names", "one-row"])
def test_the_picture_alone_is_clean(visit, name):
    assert visit(svg(case(name)[0]), ".svg").evaluate(FLAWS) == []


def test_a_notebook_shows_the_tree_within_its_cell(visit):
    model = case("penguins")[0]
    page = visit(f"<!doctype html><meta charset=utf-8>{notebook_html(model)}", viewport=PAPER)
    assert page.locator(".gw-leaf").count() == model.n_leaves
    assert page.evaluate(FLAWS) == []


def test_the_first_screen_has_the_target_the_scores_and_the_tree(visit):
    page = visit(page_of("penguins"))
    score = case("penguins")[0].training.evaluation.scores[0]
    for text in ("species", percent(score.value, 1), percent(score.baseline, 1)):
        assert text in page.inner_text("header")
    assert page.locator(".gw-node").first.bounding_box()["y"] < DESKTOP["height"] / 3


def test_the_script_places_cards_where_python_does(visit):
    still = visit(page_of("blends"), java_script_enabled=False)
    live = visit(page_of("blends"))
    assert live.locator(SHOWN).count() < still.locator(SHOWN).count()
    press(live, "unfold")
    np.testing.assert_allclose(live.evaluate(PLACES), still.evaluate(PLACES), atol=0.3)


def test_a_large_tree_opens_folded_and_readable(visit):
    page = visit(page_of("letters"))
    assert 10 < page.locator(SHOWN).count() < 100
    assert width_of_tree(page) <= page.locator(".viewport").bounding_box()["width"]
    assert page.locator(".gw-title").first.bounding_box()["height"] > 9
    press(page, "unfold")
    assert page.locator(".gw-leaf:not(.hidden)").count() == 500


def test_a_click_folds_and_unfolds(visit):
    model = case("penguins")[0]
    page = visit(page_of("penguins"))
    root = page.locator(".gw-node").first
    root.click()
    assert page.locator(SHOWN).count() == 1
    assert root.locator(".gw-fold").is_visible()
    assert root.locator(".gw-fold").text_content() == f"+ {model.n_leaves} leaves"
    root.click()
    assert page.locator(SHOWN).count() == model.n_nodes


def test_zooming_and_panning(visit):
    page = visit(page_of("blends"))
    start, shown = width_of_tree(page), page.locator(SHOWN).count()
    for _ in range(3):
        press(page, "in")
    assert width_of_tree(page) == pytest.approx(start * 1.25**3, rel=0.01)
    root = page.locator(".gw-card").first
    before = root.bounding_box()
    page.mouse.move(before["x"] + 20, before["y"] + 20)
    page.mouse.down()
    page.mouse.move(before["x"] - 40, before["y"] + 20, steps=3)
    page.mouse.up()
    assert root.bounding_box()["x"] == pytest.approx(before["x"] - 60, abs=2)
    assert page.locator(SHOWN).count() == shown, "a drag is not a click"
    zoomed = width_of_tree(page)
    page.dispatch_event(".viewport", "wheel", {"deltaY": -100, "ctrlKey": True})
    assert width_of_tree(page) > zoomed
    press(page, "unfold")
    press(page, "fit")
    assert width_of_tree(page) <= page.locator(".viewport").bounding_box()["width"]
    press(page, "reset")
    assert width_of_tree(page) == pytest.approx(start)


def test_the_keyboard_walks_folds_and_zooms(visit):
    page = visit(page_of("penguins"))
    page.focus("[data-action=widen]")

    def after(key):
        page.keyboard.press(key)
        return page.evaluate("document.activeElement.dataset.node")

    keys = ["Tab", "ArrowDown", "ArrowRight", "ArrowLeft", "ArrowUp", "Enter"]
    assert [after(key) for key in keys] == ["0", "1", "2", "1", "0", "0"]
    assert page.locator(SHOWN).count() == 1
    assert after("ArrowDown") == "1"
    start = width_of_tree(page)
    after("+")
    assert width_of_tree(page) > start
    after("Tab")
    assert page.evaluate("document.activeElement.form.id") == "what-if"


def test_rules_sort_by_number_not_by_text(visit):
    page = visit(page_of("blends"))
    rules = case("blends")[0].rules()
    for sign in (-1, 1):
        page.get_by_role("button", name="Rows").press("Enter")
        expected = [str(rule.number) for rule in sorted(rules, key=lambda rule: sign * rule.weight)]
        assert page.locator(".rules tbody th").all_text_contents() == expected


def test_dark_mode_is_dark_on_screen_and_light_on_paper(visit):
    page = visit(page_of("penguins"), color_scheme="dark")
    greens = """() => [["body", "backgroundColor"], [".gw-card", "fill"], [".gw-title", "fill"]]
        .map(([part, key]) => +getComputedStyle(document.querySelector(part))[key].match(/\\d+/g)[1] > 128)"""
    assert page.evaluate(greens) == [False, False, True]
    page.emulate_media(media="print")
    assert page.evaluate(greens) == [True, True, False]


def test_the_tree_is_printed_legibly_on_the_first_page_whatever_the_screen(visit):
    page = visit(page_of("blends"), viewport=PHONE)
    on_phone = page.locator(SHOWN).count()
    page.emulate_media(media="print")
    page.set_viewport_size(PAPER)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    picture = page.locator(".picture").bounding_box()
    assert picture["y"] + picture["height"] < A4_HEIGHT
    assert page.locator(SHOWN).count() > on_phone
    assert page.locator(".gw-title").first.bounding_box()["height"] > 6
    assert not page.locator("#what-if").is_visible()


def shown(text):
    return visible(text).replace("\ufffe", "\ufffd")


def type_case(page, model, row):
    """Fills the form as a person would, by each field's label and each choice's text."""
    columns = [model.schema.columns[index] for index in model.used_columns]
    texts = {shown(column.name): row[column.name] for column in columns}
    page.evaluate(
        """(pairs) => {
          for (const label of document.querySelectorAll("#what-if label")) {
            const text = new Map(pairs).get(label.firstChild.textContent), field = label.control;
            const options = [...(field.options ?? [])].map((option) => option.textContent.toLowerCase());
            if (field.options) field.selectedIndex = options.indexOf(text?.toLowerCase() ?? "(blank)");
            else field.value = text ?? "";
          }
          document.getElementById("what-if").dispatchEvent(new Event("input"));
        }""",
        [(name, None if value is None else shown(str(value))) for name, value in texts.items()],
    )


@pytest.mark.parametrize(
    "name", ["credit", "blends", "rules", "regression", "chinese", "hostile", "extremes"]
)
def test_the_form_agrees_with_predict(visit, name):
    model, frame = case(name)
    random = np.random.default_rng(0)
    rows = frame.sample(15, seed=0).fill_nan(None)
    rows = rows.with_columns(pl.when(pl.Series(random.random(15) > 0.15)).then(cells) for cells in rows)
    table, page = model.encode(rows), visit(page_of(name))
    for position, (row, expected) in enumerate(
        zip(rows.to_dicts(), model.predict(rows).tolist(), strict=True)
    ):
        type_case(page, model, row)
        wording = label_text if model.schema.target.is_classification else rough_number
        assert page.text_content("#answer .decision") == wording(expected)
        if name == "rules":
            lit, path = ".rules .on-path", {model.first_matches(table)[position]}
        else:
            found = model.walker.arrivals(table)
            ends = found.node[found.row == position].tolist()
            lit, path = (
                ".gw-node.on-path:not(.hidden)",
                {node for end in ends for node in model.tree.path_to(end)},
            )
        assert set(page.eval_on_selector_all(lit, "(all) => all.map((part) => +part.dataset.node)")) == path


def test_the_form_gives_the_rule_as_its_reason_and_names_a_typing_error(visit):
    model, frame = case("regression")
    page = visit(page_of("regression"))
    type_case(page, model, frame.row(0, named=True))
    number = model.tree.rule_number[model.walker.arrivals(model.encode(frame)).node[0]]
    assert page.text_content("#answer .because") == f"Rule {number} applies"
    reasons = page.eval_on_selector_all("#answer li", "(all) => all.map((item) => item.firstChild.data)")
    assert model.rules()[number - 1].text.startswith(f"if {' and '.join(reasons)} then")
    page.locator("#what-if input").first.fill("tall")
    assert page.text_content("#answer") == "tall is not a number."
    assert page.locator(".on-path").count() == 0


def test_the_form_follows_a_path_below_what_is_drawn(visit):
    page = visit(page_of("chain"))
    page.fill("#what-if input", "4321.5")
    assert page.text_content("#answer .decision") == case("chain")[0].predict({"x": 4321.5})[0]
    assert "4321 < x ≤ 4322" in page.text_content("#answer")
    assert page.locator(".gw-stub.on-path").is_visible()


def test_hostile_names_stay_text(visit):
    page = visit(page_of("hostile"))
    assert page.evaluate("window.owned") is None
    assert page.locator("img").count() == 0
    assert page.title() == f"Predicting </title>{HOSTILE[1]}"
    for name in HOSTILE[:3]:
        assert name in page.inner_text("#what-if")
        assert name in page.inner_text("#rows")
