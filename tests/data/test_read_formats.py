import gzip
import io
from collections import Counter
from datetime import date, datetime

import msgspec
import numpy as np
import polars as pl
import pytest
import xlsxwriter
from support import ROOT, shared, shared_table, weka_sample

from glasswood.data.encode import training_table
from glasswood.data.read import ReadOptions, read_source, read_table
from glasswood.errors import DataError, DataWarning


def workbook(**sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return data.getvalue()


LOANS = [
    [],
    ["Loans"],
    [],
    ["zip", "n", "rate", "opened", "region", "paid"],
    ["01234", 1, 1.23456789012e-7, date(2024, 1, 2), "NA", True],
    [],
    ["1234", 2, "?", date(2024, 2, 1), "EU", False],
]


def test_excel_keeps_types_digits_and_row_numbers():
    data = workbook(loans=LOANS)
    frame = read_table(io.BytesIO(data))
    assert frame.rows() == [
        ("01234", 1, 1.23456789012e-7, date(2024, 1, 2), "NA", True),
        ("1234", 2, None, date(2024, 2, 1), "EU", False),
    ]
    assert frame["n"].dtype == pl.Int64
    assert read_source(io.BytesIO(data)).line_of(1) == 7


def test_excel_sheets():
    data = workbook(cover=[["Read me"]], loans=LOANS, old=[["a", "b"], [1, 2]], bare=[["a", "b"]], empty=[])
    with pytest.warns(DataWarning, match="Read the sheet 'loans', and not 'cover', 'old'"):
        assert read_table(io.BytesIO(data)).height == 2
    for sheet in ("OLD", 3, "3"):
        assert read_table(io.BytesIO(data), sheet=sheet).rows() == [(1, 2)]
    assert read_source(io.BytesIO(data), ReadOptions(sheet="bare")).frame.shape == (0, 2)
    for sheet, message in (("new", "no sheet 'new'"), ("empty", "is empty")):
        with pytest.raises(DataError, match=message):
            read_table(io.BytesIO(data), sheet=sheet)


def test_parquet():
    frame, data = pl.DataFrame({"n": [2**53 + 1, None], "on": [date(2024, 1, 2), None]}), io.BytesIO()
    frame.write_parquet(data)
    assert read_table(io.BytesIO(gzip.compress(data.getvalue()))).equals(frame)


def test_json_lines():
    data = b'{"n": 1, "x": "?", "tags": ["a"]}\n\n{"x": 0.5, "n": 2.5, "late": true}\n{"x": NaN}\n'
    assert read_table(io.BytesIO(data)).rows() == [
        (1, None, ["a"], None),
        (2.5, 0.5, None, True),
        (None,) * 4,
    ]
    assert read_source(io.BytesIO(data)).line_of(1) == 3
    assert read_table(io.BytesIO(b'[{"a": 1},\n {"a": 2}]')).rows() == [(1,), (2,)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"a": 1}\n{"a": 2,}\n', "line 2: This is not JSON"),
        (b'{"a": 1}\n[2]\n', "line 2: Each row must be an object"),
        (b'{"a": "\\ud800"}\n', "surrogate"),
        (b'{"a": ' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(4),
)
def test_json_faults(data, message):
    with pytest.raises(DataError, match=message):
        read_table(io.BytesIO(data))


ARFF = r"""% A comment
@RELATION 'demo: -C 2'
@attribute 'the sky' { sunny , 'part, cloud', "it\'s", 50%, '?', unused}
@attribute n REAL % another
@attribute on date "dd/MM/yyyy HH:mm"
@attribute note string
@data
"""


def arff(rows):
    return read_source(io.BytesIO((ARFF + rows).encode()))


def test_arff_dense_and_sparse_rows():
    source = arff(
        "'part, cloud' , 1.5, '02/01/2024 08:30', 'a\\nb'  % remark\n"
        "'?',?,?,?\n"
        "50%\t2\t?\tx\n"
        "{0 \"it's\", 3 'x, y'}\n"
        "{}\n"
    )
    assert source.frame.rows() == [
        ("part, cloud", 1.5, datetime(2024, 1, 2, 8, 30), "a\nb"),
        ("?", None, None, None),
        ("50%", 2, None, "x"),
        ("it's", 0, None, "x, y"),
        ("sunny", 0, None, None),
    ]
    assert source.frame["the sky"].dtype == pl.Enum(["sunny", "part, cloud", "it's", "50%", "?", "unused"])
    assert source.line_of(4) == 12


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("fog,1,?,x", "'fog' in 'the sky' is not one of 'sunny'"),
        ("sunny,one,?,x", "'one' in 'n' is not a number"),
        ("sunny,1,2024-01-02,x", "'2024-01-02' in 'on' is not a date"),
        ("sunny,1,?,x,y", "This row has 5 cells"),
        ("sunny,1,?,x,{2}", "Row weights"),
        ("{9 1}", "'9 1' is not an attribute's position"),
    ],
)
def test_arff_faults(row, message):
    with pytest.raises(DataError, match=f"line 8: {message}"):
        arff(row)


def test_weka_samples_keep_their_declared_order():
    schema = read_source(weka_sample("weather.nominal")).training_table("play").schema
    assert schema.columns[0].categories == ("sunny", "overcast", "rainy")
    assert (schema.columns[3].categories, schema.target.classes) == (("TRUE", "FALSE"), ("yes", "no"))
    assert read_table(weka_sample("soybean")).shape == (683, 36)


def test_a_multi_label_file_is_a_plain_table():
    assert read_table(shared("data/multilabel/meka/Music.arff")).shape == (592, 77)


def assert_both_routes_agree(path, target):
    direct, frame = read_source(path).training_table(target, notes=[]), read_table(path)
    framed = training_table(frame.drop(target), frame[target])
    for ours, theirs in zip(
        (*direct.schema.columns, direct.schema.target),
        (*framed.schema.columns, framed.schema.target),
        strict=True,
    ):
        assert msgspec.structs.replace(ours, decimal_mark=None) == theirs
    np.testing.assert_array_equal(direct.keys, framed.keys)
    np.testing.assert_array_equal(direct.y, framed.y)
    return Counter(column.kind for column in direct.schema.columns), len(direct.schema.target.classes)


def test_the_examples():
    assert assert_both_routes_agree(ROOT / "examples/penguins.csv", "species") == (
        {"numeric": 5, "categorical": 2},
        3,
    )
    kinds = {"numeric": 7, "categorical": 12, "boolean": 1}
    assert assert_both_routes_agree(ROOT / "examples/credit.csv", "class") == (kinds, 2)


@pytest.mark.parametrize(
    ("name", "target", "kinds", "n_classes"),
    [
        ("abalone", "rings", {"numeric": 7, "categorical": 1}, 0),
        ("anneal", "class", {"numeric": 16, "categorical": 21, "boolean": 1}, 5),
        ("autos", "symboling", {"numeric": 15, "categorical": 10}, 6),
        ("credit-a", "class", {"numeric": 6, "categorical": 6, "boolean": 3}, 2),
        ("titanic", "survived", {"numeric": 6, "categorical": 7}, 2),
        ("vote", "Class", {"boolean": 16}, 2),
    ],
)
def test_real_tables(name, target, kinds, n_classes):
    assert assert_both_routes_agree(shared_table(name), target) == (kinds, n_classes)
