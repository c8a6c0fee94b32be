"""The multi-label tree and forest from the command line."""

import sqlite3
from contextlib import closing

import polars as pl
import pytest
from label_cases import songs


@pytest.fixture
def rows(cli):
    frame, moods = songs(300)
    frame.with_columns(moods=pl.Series(moods).list.join("|")).write_csv("songs.csv")
    return frame


def test_a_tree_is_trained_shown_explained_and_exported(cli, rows):
    trained = cli("train songs.csv --target moods --model ml-tree --folds 2 --steps -o tree.json").out
    assert "Multi-label tree" in trained
    assert "← chosen" in trained
    assert "then moods = {" in cli("show tree.json --rules").out
    assert cli("show tree.json --json").json["thresholds"]["fitted_on"] == "held-out"
    predicted = pl.read_csv(cli("predict tree.json songs.csv --reasons").out.encode())
    why = cli("explain tree.json songs.csv --row 1 --json").json
    assert (why["rule"], set(why["prediction"])) == (
        predicted["rule"][0],
        set(predicted["prediction"][0].split("|")),
    )
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({', '.join(rows.columns)})")
        database.executemany("INSERT INTO data VALUES (?, ?, ?, ?)", rows.rows())
        found = database.execute(cli("export tree.json --to sql").out).fetchall()
    assert [row[4] for row in found] == predicted["prediction"].fill_null("").to_list()
    assert "multi-label" in cli("show tree.json --simplify songs.csv", status=2).err


def test_a_forest_carries_a_summary_tree_and_explains_by_label(cli, rows):
    line = "train songs.csv --target moods --model ml-forest --n-estimators 10 --folds 2 -o forest.json"
    assert "Out of bag: micro F1" in cli(f"{line} --report forest.html").out
    with open("forest.html", encoding="utf-8") as page:
        assert "Summary tree" in page.read()
    assert "Contributions to the scores" in cli("explain forest.json songs.csv --row 2").out
    assert "best_label" in cli("predict forest.json songs.csv --reasons").out
    assert "--summarise" in cli("export forest.json --to sql", status=2).err
