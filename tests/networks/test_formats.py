"""The model file, BIF, DOT, SVG and the page, with awkward names and damaged input."""

import gzip
import json
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from support import ROOT

import glasswood as gw
from glasswood.errors import ModelFileError
from glasswood.export.networks.layout import lay_out
from glasswood.learn.bayes.networks.untargeted import learn_network
from glasswood.models.networks.bif import parse_bif, read_bif

DISEASE = (ROOT / "examples/disease.bif").read_text()
AWKWARD = ["a,a", "it's", "<script>", "=1+1", "two\nlines", "晴", 'q"; }', "table", "a a", "/* x", "7"]


@pytest.fixture(scope="module")
def awkward():
    random = np.random.default_rng(0)
    rows = pl.DataFrame({name: random.choice(AWKWARD, 200) for name in AWKWARD})
    rows = rows.with_columns(age=random.random(200), same=pl.lit("one"))
    edges = [*pairwise(AWKWARD), ("age", "晴"), ("h", "age"), ("h", "7")]
    return learn_network(rows, edges=edges, hidden_variables={"h": 2}, restarts=1)


def test_bif_keeps_names_cuts_and_every_digit(awkward, tmp_path):
    (tmp_path / "net.bif.gz").write_bytes(gzip.compress(awkward.export("bif").encode()))
    again = read_bif(tmp_path / "net.bif.gz")
    assert again.states | {"same": ("one",)} == awkward.states
    assert (again.edges, again.hidden) == (awkward.edges, ["h"])
    assert all((again.table(name)[1] == awkward.table(name)[1]).all() for name in again.states)
    assert again.query("晴", {"age": 0.9}) == pytest.approx(awkward.query("晴", {"age": 0.9}))


def test_pyagrum_reads_what_is_written_and_the_reverse(awkward, tmp_path):
    gum = pytest.importorskip("pyagrum")
    (tmp_path / "ours.bif").write_text(awkward.export("bif"))
    theirs = gum.loadBN(str(tmp_path / "ours.bif"))
    gum.saveBN(theirs, str(tmp_path / "theirs.bif"))
    expected = list(awkward.query("age").values())
    assert gum.getPosterior(theirs, target="age").toarray() == pytest.approx(expected)
    assert list(read_bif(tmp_path / "theirs.bif").query("age").values()) == pytest.approx(expected, abs=1e-5)


def test_the_other_ways_to_write_bif():
    model = parse_bif(
        """/* The older style */ network "Two things" { property "version = 1"; }
        variable "light on" { type discrete[2] { "true" "false" }; property "position = (1, 2)"; }
        variable level { type discrete [ 3 ] { <5, 5-12, >=12/day }; } // States as published files have them.
        variable c { type discrete [ 2 ] { 0, 1 }; }
        probability ( "light on" ) { table 0.15 0.85 ; }
        probability ( level "light on" ) { table 0.1 0.33 0.2 0.33 0.7 0.33; }
        probability ( c | level ) { default 0.5, 0.5; (>=12/day) 1e-1, 9.0E-1; }""",
        "old.bif",
    )
    assert model.table("level")[1] == pytest.approx(np.array([[0.1, 0.2, 0.7], [1 / 3] * 3]))
    assert model.table("c")[1].tolist() == [[0.5, 0.5], [0.5, 0.5], [0.1, 0.9]]
    assert model.query("c", {"level": ">=12/day"}) == pytest.approx({"0": 0.1, "1": 0.9})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5, 0.3, 0.2", "0.5, 0.3, 0.3", "do not sum to 1"),
        ("0.5, 0.3, 0.2", "0.5, 0.5", "wrong length"),
        ("0.5, 0.3, 0.2", "0.5, nan, 0.2", "outside 0 to 1"),
        ("0.5, 0.3, 0.2;", "0.5, 0.3, 0.2", "on line 27"),
        ("(mild) 0.2, 0.65, 0.15;", "", "for each combination"),
        ("(mild) 0.2, 0.65", "(slight) 0.2, 0.65", "no states 'slight'"),
        ("pain | disease", "pain | illness", "'illness' has no states"),
        ("pain | disease", "pain | pain", "cycle"),
        ("variable diet", "variable smoking", "declared twice"),
    ],
)
def test_a_faulty_bif_file_names_its_fault(old, new, message):
    with pytest.raises(ModelFileError, match=message):
        parse_bif(DISEASE.replace(old, new), "net.bif")


def test_a_bif_file_cut_anywhere_is_refused():
    for end in range(0, len(DISEASE) - 2, 37):
        with pytest.raises(ModelFileError):
            parse_bif(DISEASE[:end], "net.bif")


def test_names_stay_text_in_the_pictures_and_the_page(awkward):
    picture = ElementTree.fromstring(awkward.export("svg"))
    titles = {element.text for element in picture.iterfind(".//{*}title")}
    assert {"<script>", "晴", 'q"; }', "two\\nlines"} <= titles
    assert '[label="q\\"; }"]' in awkward.export("dot")
    assert awkward.export("dot").count("->") == len(awkward.edges)
    page = awkward.report()
    assert page.count("<script>") == page.count("</script>")
    assert "P(&lt;script&gt; | it&#39;s)" in page


@pytest.mark.parametrize("seed", range(5))
def test_edges_point_down_and_nothing_overlaps(seed):
    random = np.random.default_rng(seed)
    graph = tuple(tuple(one for one in range(at) if random.random() < 0.1) for at in range(25))
    layout = lay_out(graph, 100)
    for route in layout.routes.values():
        assert (np.diff([layout.layer[point] for point in route]) == 1).all()
    for box, other in combinations(range(len(layout.x)), 2):
        if box < len(graph) and layout.layer[box] == layout.layer[other]:
            assert abs(layout.x[box] - layout.x[other]) > (100 if other < len(graph) else 50)


@pytest.mark.parametrize(
    "change",
    [
        {"parents": ["nobody"]},
        {"parents": ["pain"]},
        {"states": ["a", "b", "c"]},
        {"states": []},
        {"table": []},
        {"table": [[0.5, 0.5]] * 3},
        {"table": [[2, -1, 0]] * 3},
        {"name": "diet"},
    ],
)
def test_a_damaged_model_file_is_refused(change, tmp_path):
    path = tmp_path / "model.json"
    read_bif(ROOT / "examples/disease.bif", "disease").save(path)
    content = json.loads(path.read_text())
    content["model"]["variables"][4] |= change
    path.write_text(json.dumps(content))
    with pytest.raises(ModelFileError):
        gw.load(path)
