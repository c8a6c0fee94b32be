"""Columns in which some cells are stored as numbers and others as text."""

import io
import json

import pandas as pd
import pytest
import xlsxwriter

from glasswood.data.encode import training_table
from glasswood.data.read import read_table


def from_workbook(cells):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["a", *cells])
        sheet.write_column(0, 1, ["rate", *["0,5"] * len(cells)])
    return read_table(io.BytesIO(stream.getvalue()))["a"].to_list()


def from_json(cells):
    lines = "\n".join(json.dumps({"a": cell, "rate": "0,5"}) for cell in cells)
    return read_table(io.BytesIO(lines.encode()))["a"].to_list()


def from_frame(cells):
    table = training_table(pd.DataFrame({"a": cells}), ["k"] * len(cells))
    return [table.schema.columns[0].value_of(key) for key in table.column(0)]


@pytest.mark.parametrize("read", [from_workbook, from_json, from_frame])
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([1.234, "2,5", -3.125, 1000], [1.234, 2.5, -3.125, 1000]),
        ([1.234, "n/a", 3.125], [1.234, None, 3.125]),
        (["1.234", "1.200,5", 7], [1234, 1200.5, 7]),
        ([250.125, "V45", "E11"], ["250.125", "V45", "E11"]),
    ],
)
def test_a_stored_number_keeps_its_value_among_decimal_commas(read, cells, values):
    assert read(cells) == values
