"""The SVG picture: what it says, and its limits."""

from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_cases import HOSTILE, NAMES, bush, case, chain

from glasswood.errors import ExportError
from glasswood.export.picture import Picture, svg
from glasswood.export.picture.cards import MAX_BRANCHES, MAX_DEPTH, MAX_LEAVES
from glasswood.export.picture.lettering import text_width, wrap
from glasswood.export.picture.palette import palette_of
from glasswood.learn.procedure import train
from glasswood.report.subject import labelled_rows

WEATHER = {
    "outlook": ["sunny"] * 12 + ["rain"] * 4,
    "play": ["yes"] * 9 + ["no"] * 7,
}


def texts(card):
    return [text.text for text in card.face.texts]


def drawn(data, target, **options):
    model = train(data, target, model="cart", folds=0, prune=False, **options)
    return Picture(model, labelled_rows(model, data)).cards


@pytest.mark.parametrize("name", [name for name in NAMES if name != "rules"])
def test_every_tree_is_well_formed_and_accounts_for_each_leaf(name):
    model = case(name)[0]
    root = ElementTree.fromstring(model.export("svg").encode())
    assert {part.tag.split("}")[1] for part in root.iter()} <= {
        "svg",
        "style",
        "g",
        "rect",
        "path",
        "text",
        "title",
    }
    cards = Picture(model).cards
    assert sum(card.n_leaves for card in cards if card.kind != "split") == model.n_leaves
    assert all(card.edge.lines[0] for card in cards[1:])


def test_a_leaf_has_its_share_interval_and_count_and_an_edge_is_as_thick_as_its_rows():
    _, *leaves = drawn(WEATHER, "play")
    rain, sunny = sorted(leaves, key=lambda card: card.weight)
    # Wilson's intervals for 9 of 12 and 4 of 4.
    assert texts(sunny)[:3] == ["yes", "75% (47–91%)", "12 rows · 75%"]
    assert texts(rain)[:3] == ["no", "100% (51–100%)", "4 rows · 25%"]
    assert (rain.marks, sunny.marks) == (["thin"], [])
    assert (rain.edge.lines, sunny.edge.lines) == (["rain"], ["sunny"])
    assert sunny.edge.thickness == pytest.approx(3 * rain.edge.thickness)


def test_a_chart_pools_categories_with_few_rows():
    assert texts(drawn(WEATHER, "play")[0]) == ["outlook", "16 rows", "sunny", "1 other value"]


def test_a_histogram_has_each_class_on_its_side_of_the_threshold_and_a_bar_for_blanks():
    x = np.append(np.arange(100.0), [np.nan] * 10)
    face = drawn({"x": x, "y": np.where(x < 30, "low", "high")}, "y")[0].face
    (marker,) = (box.x for box in face.boxes if box.style == "gw-ink")
    left = [box for box in face.boxes if box.fill and box.x < marker]
    right = [box for box in face.boxes if box.fill and box.x > marker]
    assert len({box.fill for box in left}) == len({box.fill for box in right}) == 1
    assert left[0].fill != right[0].fill
    assert sum(box.height for box in left) / sum(box.height for box in right) == pytest.approx(30 / 80)
    assert "blank" in [one.text for one in face.texts]


def test_an_edge_names_only_the_categories_that_can_reach_it():
    cards = drawn({"x": list("abc") * 10, "y": list("pqr") * 10}, "y")
    assert sorted(" ".join(card.edge.lines) for card in cards if card.kind == "leaf") == ["a", "b", "c"]


def test_a_branch_that_no_row_took_says_so():
    model = case("blends")[0]
    n_empty = sum("no training rows" in texts(card) for card in Picture(model).cards)
    assert n_empty == np.count_nonzero(model.tree.weight == 0) > 0


def test_26_classes_have_26_colours():
    assert len(set(palette_of(case("letters")[0]).classes)) == 26


def test_the_limits_on_what_is_drawn():
    large = Picture(bush(50_000))
    assert sum(card.kind != "split" for card in large.cards) == MAX_LEAVES
    assert "too large to draw whole" in large.notes[-1]
    assert max(card.depth for card in Picture(chain(5000)).cards) == MAX_DEPTH
    _, *branches = Picture(case("many-branches")[0]).cards
    assert len(branches) == MAX_BRANCHES
    assert branches[-1].edge.lines == [f"{200 - MAX_BRANCHES + 1} more branches"]


def test_hostile_names_stay_text():
    text = "".join(ElementTree.fromstring(svg(case("hostile")[0])).itertext())
    assert all(name in text for name in HOSTILE[:3])


def test_a_rule_list_has_no_picture():
    with pytest.raises(ExportError, match="glasswood report"):
        svg(case("rules")[0])


@given(st.text("aW _-晴é🙂", max_size=60), st.integers(40, 200), st.integers(1, 4))
def test_wrapped_text_fits_and_loses_nothing_without_an_ellipsis(text, width, max_lines):
    lines = wrap(text, width, 12, max_lines)
    assert len(lines) <= max_lines
    assert all(text_width(line, 12) <= width for line in lines)
    kept, whole = "".join(lines).replace(" ", ""), text.replace(" ", "")
    assert whole.startswith(kept[:-1]) if kept.endswith("…") else kept == whole
