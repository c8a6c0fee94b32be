"""Labels in files, from reading to the report."""

import gzip
import io
import json
import shutil

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, shared

import glasswood as gw
from glasswood.cli.app import run
from glasswood.data.read import read_source
from glasswood.errors import DataError

HEADER = "@attribute x numeric\n@attribute w {0,1}\n@attribute a {0,1}\n@attribute b {0,1}\n@data\n"
ROWS = "{0 1.5,2 1}\n{1 1, 2 1, 3 1}\n{}\n{0 ?,3 '1'}\n"
XML = '<labels xmlns="http://mulan.sourceforge.net/labels"><label name="a"><label name="b"/></label></labels>'
QUICK = "--multilabel binary-relevance --model c45"


def source_of(text):
    return read_source(io.BytesIO(text.encode()))


@pytest.fixture
def cli(capsysbinary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.read_csv(ROOT / "examples" / "packages.csv")[::6].write_csv("packages.csv")

    def command(line, status=0):
        returned = run(line.split())
        out, err = (part.decode() for part in capsysbinary.readouterr())
        assert returned == status, err
        return err if status else out

    return command


@pytest.mark.parametrize("name", ["my-set.arff", "my-set-train.arff.gz", "my-set_test1.ARFF"])
def test_mulans_xml_is_found_beside_the_file(tmp_path, name):
    content = f"@relation 'stale: -C 1'\n{HEADER}{ROWS}".encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    (tmp_path / "my-set.xml").write_text(XML)
    table = read_source(tmp_path / name).training_table(None)
    assert table.is_sparse
    assert [column.name for column in table.schema.columns] == ["x", "w"]
    assert np.array_equal(table.keys.toarray(), [[1.5, 0], [0, 1], [0, 0], [np.nan, 0]], equal_nan=True)
    assert table.labels.toarray().tolist() == [[1, 0], [1, 1], [0, 0], [0, 1]]
    assert table.schema.target.links == (("a", "b"),)


def test_mekas_count_may_be_from_the_end():
    table = source_of(f"@relation 'r: -C -2 -split 5'\n{HEADER}{ROWS}").training_table(None)
    assert table.schema.target.classes == ("a", "b")
    with pytest.raises(DataError, match="declares no labels"):
        source_of(f"@relation 'r: -C 2 -weka.filters.Remove-R1-2'\n{HEADER}{ROWS}").training_table(None)


def test_sparse_columns_are_matched_by_name():
    schema = source_of(f"@relation 'r: -C -2'\n{HEADER}{ROWS}").training_table(None).schema
    turned = "".join(HEADER.splitlines(keepends=True)[3::-1])
    table = source_of(f"{turned}@data\n{{0 1, 2 1, 3 7}}\n").encode(schema, with_target=True)
    assert (table.keys.toarray().tolist(), table.labels.toarray().tolist()) == ([[7, 1]], [[0, 1]])


@given(
    st.lists(
        st.tuples(st.sampled_from(["0", "2", "-1.5", "?", str(2**53 + 1)]), *[st.sampled_from("001?")] * 3),
        min_size=1,
        max_size=5,
    )
)
def test_sparse_rows_read_as_dense_ones_do(rows):
    dense = "".join(",".join(row) + "\n" for row in rows)
    cells = (", ".join(f"{at} {cell}" for at, cell in enumerate(row) if cell != "0") for row in rows)
    sparse = "".join(f"{{{text}}}\n" for text in cells)
    assert source_of(HEADER + sparse).frame.rows() == source_of(HEADER + dense).frame.rows()


def test_a_wide_sparse_file_never_becomes_dense():
    width, n_rows = 50_000, 50_000
    header = "".join(f"@attribute c{at} {{0,1}}\n" for at in range(width))
    rows = "".join(f"{{{row % 5000} 1,{5000 + row % 45_000} 1}}\n" for row in range(n_rows))
    source = source_of(f"@relation 'r: -C 5000'\n{header}@data\n{rows}")
    table = source.training_table(None)
    assert (table.keys.shape, table.keys.nnz, table.labels.nnz) == ((n_rows, 45_000), n_rows, n_rows)
    assert source.encode(table.schema, columns=[7], with_target=True).keys.nnz == 2


@pytest.mark.parametrize(
    ("path", "shape", "n_links"),
    [
        ("emotions/emotions-train.arff.gz", (391, 72, 6), 0),
        ("medical/medical-train.arff", (333, 1449, 45), 0),
        ("enron/enron-train.arff.gz", (1123, 1001, 53), 0),
        ("flags/flags-train.arff", (129, 19, 7), 0),
        ("meka/Music.arff", (592, 71, 6), 0),
        ("hierarchical/hierarchical-train.arff.gz", (800, 80, 364), 351),
        ("hierarchical/enron.harff.gz", (1648, 1002, 56), 53),
    ],
)
def test_the_published_sets_have_their_published_shapes(path, shape, n_links):
    table = read_source(shared(f"data/multilabel/{path}")).training_table(None)
    assert (table.n_rows, len(table.schema.columns), table.labels.shape[1]) == shape
    assert len(table.schema.target.links) == n_links


def test_train_evaluate_predict_and_report(cli, tmp_path):
    trained = cli(f"train packages.csv --target tags {QUICK} --folds 2 -o m.json --report m.html")
    assert "The model beats the baseline." in trained
    assert "Hierarchical F1" in trained
    page = (tmp_path / "m.html").read_text()
    assert all(title in page for title in ("Labels that go together", "Hierarchy", "Hamming loss"))
    scored = json.loads(cli("evaluate m.json packages.csv --json"))
    assert not scored["independent"]
    assert scored["measures"]["micro_f1"]["value"] == pytest.approx(scored["scores"][0]["value"])
    model, frame = gw.load("m.json"), gw.read_table("packages.csv")
    predicted = pl.read_csv(cli("predict m.json packages.csv").encode())
    assert predicted["prediction"].fill_null("").to_list() == model.predict(frame).tolist()
    assert predicted.columns[frame.width + 1 :] == [f"p_{label}" for label in model.classes]
    grouped = pl.read_csv(cli("predict m.json packages.csv --top-k 1 --groups").encode())
    assert all(text.split("::")[0] == text.split("|")[1] for text in grouped["prediction"])
    assert "Wrongly given" in model.report(frame, include_rows=True)


def test_every_layout_of_the_labels_gives_one_model(cli):
    frame = pl.read_csv("packages.csv").with_columns(
        pl.col("tags").fill_null("").str.split("|").list.set_difference([""])
    )
    names = sorted(frame["tags"].explode().drop_nulls().unique())
    frame.write_ndjson("lists.jsonl")
    frame.with_columns(pl.col("tags").list.join(" ")).write_csv("spaced.csv")
    frame.with_columns(pl.col("tags").list.contains(name).alias(name) for name in names).drop(
        "tags"
    ).write_csv("columns.csv")
    layouts = {
        "packages.csv": "--target tags",
        "lists.jsonl": "--target tags",
        "spaced.csv": "--target tags --label-separator space",
        "columns.csv": "--target *::*",
        "./columns.csv": " ".join(f"--target {name}" for name in names),
    }
    scores = []
    for path, flags in layouts.items():
        cli(f"train {path} {flags} {QUICK} --threshold 0.4 --folds 0 -o m.json")
        scores += [gw.score(gw.load("m.json"), data).scores for data in (path, "columns.csv")]
    assert len(set(scores)) == 1


@pytest.mark.parametrize("role", ["group", "time"])
def test_groups_and_time_still_shape_the_folds(role):
    random = np.random.default_rng(0)
    labels = (random.random((40, 3)) < 0.4).repeat(5, axis=0)
    data = {"x": random.random(40).repeat(5), "unit": np.arange(40).repeat(5)} | dict(
        zip("abc", labels.T, strict=True)
    )
    options = {"model": "cart", "prune": False, "multilabel": "chain", "threshold": 0.5}
    leaked, honest = (
        gw.train(data, ["a", "b", "c"], **options, **roles).training.evaluation
        for roles in ({}, {role: "unit"})
    )
    assert leaked.scores[0].value > 0.95
    assert honest.scores[0].value < 0.6
    assert "unit" in honest.method


def test_a_column_that_copies_a_label_is_a_leak():
    a, b = np.random.default_rng(0).random((2, 200)) < 0.4
    data = {"x": np.arange(200) % 7, "copy": b, "a": a, "b": b}
    with pytest.warns(gw.DataWarning, match="'copy' may give 'b' away"):
        gw.train(data, ["a", "b"], model="id3", multilabel="binary-relevance", folds=0)


def test_other_declared_labels_are_never_inputs(tmp_path):
    for name in ("flags-train.arff", "flags.xml"):
        shutil.copy(shared(f"data/multilabel/flags/{name}"), tmp_path)
    model = gw.train(tmp_path / "flags-train.arff", "red,green", model="c45", multilabel="chain", folds=0)
    assert (model.schema.target.classes, len(model.schema.columns)) == (("red", "green"), 19)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Name the column to predict with --target"),
        ("--target tags --task multilabel --model c45", "--multilabel binary-relevance"),
        ("--target tags --multilabel chains", "Choose one of"),
        ("--target tags --multilabel chain --min-set 2", "belongs to --multilabel label-powerset"),
        ("--target tags --multilabel chain --threshold high", "from 0 to 1, fitted or per-label"),
        ("--target tags --multilabel chain --simplify", "Leave it out"),
        ("--target tags --multilabel chain --hierarchy absent.csv", "Check the path"),
        ("--target section --target needs_qt --multilabel chain", "line 2: The label 'section' is"),
        ("--target section --hierarchy names", "one value to a row"),
    ],
)
def test_bad_commands_name_the_cause(cli, flags, message):
    assert message in " ".join(cli(f"train packages.csv {flags}", status=2).split())
