import csv
import io
from datetime import timedelta

import polars as pl
import pytest

from glasswood.data.read import read_table
from glasswood.data.write import write_table
from glasswood.errors import OptionError

FRAME = pl.DataFrame({"name": ["a,a", "two\nlines", "晴", None], "p": [0.1, -2.5, 1e-300, 3.0]})


@pytest.mark.parametrize("name", ["out.csv", "out.TSV", "out.parquet", "out.jsonl"])
def test_each_format_reads_back(tmp_path, name):
    write_table(FRAME, tmp_path / name)
    assert read_table(tmp_path / name).equals(FRAME)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def written(frame, capsys):
    write_table(frame, None)
    return list(csv.reader(io.StringIO(capsys.readouterr().out)))


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1\n=2"])
def test_formulas_stay_text(cell, capsys):
    frame = pl.DataFrame({cell: [cell], "enum": pl.Series([cell], dtype=pl.Enum([cell]))})
    assert written(frame, capsys) == [[f"'{cell}", "enum"], [f"'{cell}"] * 2]
    assert frame.row(0) == (cell, cell)


@pytest.mark.parametrize("cell", ["-5", "-1,5", "+1e-3", "-$1,200.50", "-7%", "-", "+", "a=b"])
def test_harmless_cells_are_untouched(cell, capsys):
    assert written(pl.DataFrame({"a": [cell]}), capsys) == [["a"], [cell]]


def test_cells_that_csv_lacks_are_flattened(capsys):
    frame = pl.DataFrame({"tags": [["a", "b"], None], "wait": [timedelta(seconds=90), None]})
    assert written(frame, capsys) == [["tags", "wait"], ['["a","b"]', "90.0"], ["", ""]]


def test_no_rows_still_give_a_header(capsys):
    assert written(FRAME.clear(), capsys) == [["name", "p"]]


def test_refusals_leave_nothing_behind(tmp_path):
    with pytest.raises(OptionError, match=r"End its name in \.csv"):
        write_table(FRAME, tmp_path / "out.xlsx")
    with pytest.raises(OptionError, match="Cannot write"):
        write_table(FRAME, tmp_path / "absent" / "out.csv")
    assert not list(tmp_path.iterdir())
