"""How text becomes numbers, dates and categories."""

import io
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glasswood.data.read import ReadOptions, read_source
from glasswood.data.schema import UNSEEN
from glasswood.errors import DataError, DataWarning

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def source_of(cells, separator="\t", other="u", **options):
    frame = pl.DataFrame({"a": cells, "other": other, "y": "k"})
    data = frame.write_csv(separator=separator).encode()
    return read_source(io.BytesIO(data), ReadOptions("utf-8", separator, header_line=1, **options))


def read(cells, notes=None, **options):
    table = source_of(cells, **options).training_table("y", notes=[] if notes is None else notes)
    return [table.schema.columns[0].value_of(key) for key in table.column(0)]


def predicted(training, cell, **options):
    schema = source_of(training).training_table("y", notes=[]).schema
    key = source_of([cell], **options).encode(schema).column(0)[0]
    return UNSEEN if key == UNSEEN else schema.columns[0].value_of(key)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1e-8", "5e-8", "1e-300", "-1e308", "inf"], [1e-8, 5e-8, 1e-300, -1e308, np.inf]),
        (["1"] * 2000 + ["1.7"], [1] * 2000 + [1.7]),
        (["1"] * 2000 + ["1,7"], [1] * 2000 + [1.7]),
        (["9007199254740992", "9007199254740993"], [2**53, 2**53 + 1]),
        (["1,5", "-0,25", "3"], [1.5, -0.25, 3]),
        (["1.200,50", "3.000"], [1200.5, 3000]),
        (["999,000", "1,200,000"], [999_000, 1_200_000]),
        (["1.200.000", "999.000"], [1_200_000, 999_000]),
        (["1 200,5", "1\u202f000", "1'200"], [1200.5, 1000, 1200]),
        (["12,34,567", "5"], [1_234_567, 5]),
        (["$1,200.50", "-$3", "$-4", "($5)", "6-", "−7"], [1200.5, -3, -4, -5, -6, -7]),
        (["3,50 €", "12 €"], [3.5, 12]),
        (["7%", "12.5 %", "100%"], [0.07, 0.125, 1]),
        (["１２.５", "+3 ", "4"], [12.5, 3, 4]),
        (["1", "NA", "N/A", "?", "-", "2"], [1, None, None, None, None, 2]),
        ([f"{n**2:05}" for n in range(40)], [n**2 for n in range(40)]),
    ],
)
def test_numbers(cells, numbers):
    assert read(cells) == numbers


@seeded
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=8))
def test_floats_survive_being_text(floats):
    assert read(list(map(repr, floats))) == floats


@seeded
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_amounts_survive_any_convention(cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert read(cells) == [amount / 100 for amount in cents]


def test_an_ambiguous_mark_is_settled_or_asked_about():
    with pytest.raises(DataError, match=r"line 3: '1,234' in column 'a'.*--decimal"):
        read(["5", "1,234"])
    with pytest.raises(DataError, match="--decimal"):
        read(["5", "1.234"], separator=";")
    assert read(["5", "1,234"], decimal=",") == [5, 1.234]
    assert read(["5", "1.234"], separator=";", other="0,5") == [5, 1234]
    assert read(["5", "1.234"]) == [5, 1.234]
    notes = []
    assert read(["5", "999,000"], notes, separator=",") == [5, 999_000]
    assert notes == ["In 'a', '999,000' was read as 999000."]


def test_blank_words_and_strays_are_reported():
    notes = []
    assert read(["1", "2", "oops", "NA", "4", "5"], notes) == [1, 2, None, None, 4, 5]
    assert notes == [
        "In 'a', 'NA' was read as blank (1 cell).",
        "Column 'a' holds numbers, so 1 other value counted as blank: 'oops' on line 4.",
    ]
    with pytest.warns(DataWarning, match="'oops' on line 2"):
        source_of(["oops", "1", "2", "3", "4"]).training_table("y")


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "None", "null", "EU"],
        ["01234", "1234"],
        ["Aa", "aa", "AA"],
        ["2", "3", "4", "more"] * 5,
        ["12345678901234567890", "12345678901234567891"],
        ["1.2.10", "1.3.11"],
        ["10-19", "20-29"],
        ["a,a", "it's", "<script>", "=1+1", "two\nlines", "晴"],
    ],
)
def test_categories_stay_as_they_are(cells):
    assert read(cells) == cells


def test_spellings_merge_and_are_listed():
    notes = []
    assert read(["Sunny", "sunny ", "SUNNY", "Sunny", "Ｓunny", "Sunny.", "Rain"], notes) == ["Sunny"] * 6 + [
        "Rain"
    ]
    assert "'SUNNY' into 'Sunny'" in notes[0]
    assert read(["No", "NO", "No", "yes"]) == ["No", "No", "No", "yes"]
    assert read(["caf\u00e9", "cafe\u0301", "caf\u00e9"]) == ["café"] * 3


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-14", "2024/3/14", "14/03/2024", "3/14/2024", "14.03.2024", "14.03.24", "3/14/24",
        "14-Mar-24", "14 March 2024", "March 14th, 2024", "Thu, 14 Mar 2024", "2024年3月14日",
        "2024-03-14T01:00:00+01:00",
    ],
)  # fmt: skip
def test_date_spellings(cell):
    assert read([cell, "NA"]) == [date(2024, 3, 14), None]


def test_times_of_day():
    assert read(["3/14/2024 12:00:30 AM", "3/14/2024 1:05 pm", "2024-03-14 08:00:00.25Z"]) == [
        datetime(2024, 3, 14, 0, 0, 30),
        datetime(2024, 3, 14, 13, 5),
        datetime(2024, 3, 14, 8, 0, 0, 250_000),
    ]


@seeded
@given(
    st.lists(st.dates(date(1000, 1, 1)), max_size=6), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%b %d, %Y"])
)
def test_one_telling_date_decides_the_column(days, spelling):
    days = [*days, date(2024, 1, 31)]
    assert read([day.strftime(spelling) for day in days]) == days


def test_day_against_month_is_asked_about():
    with pytest.raises(DataError, match=r"line 3: '01/02/2024'.*--day-first"):
        read(["01/01/2024", "01/02/2024"])
    with pytest.raises(DataError, match="the month or the year"):
        read(["24-01-15", "24-02-16"])
    with pytest.raises(DataError, match=r"line 3: '01/13/2024'.*'13/01/2024' on line 2"):
        read(["13/01/2024", "01/13/2024"])
    with pytest.raises(DataError, match="cannot have the month first"):
        read(["13/01/2024"], day_first=False)
    assert read(["01/02/2024"], day_first=True) == [date(2024, 2, 1)]
    assert read(["01/02/2024"], day_first=False) == [date(2024, 1, 2)]


@pytest.mark.parametrize(
    ("training", "cell", "value"),
    [
        (["1,5", "2,25"], "1,234", 1.234),
        (["1,5", "2,25"], "1.234", 1234),
        (["1.5", "2.25"], "1,234", 1234),
        (["1", "2"], "007", 7),
        (["1", "2"], "NA", None),
        (["13/01/2024"], "01/02/2024", date(2024, 2, 1)),
        (["01/13/2024"], "01/02/2024", date(2024, 1, 2)),
        (["01234", "1234"], "1234", "1234"),
        (["01234", "1234"], "01234", "01234"),
        (["1", "U", "U"], "1.0", "1"),
        (["NA", "EU"], "NA", "NA"),
        (["Sunny", "Rain"], "sunny ", "Sunny"),
        (["no", "yes"], "TRUE", "yes"),
    ],
)
def test_one_new_row_is_read_as_training_was(training, cell, value):
    assert predicted(training, cell) == value


@pytest.mark.parametrize(("training", "cell"), [(["Aa", "AA"], "aa"), (["01234", "05678"], "1234")])
def test_a_near_miss_among_codes_is_unseen(training, cell):
    with pytest.warns(DataWarning, match=repr(cell)):
        assert predicted(training, cell) == UNSEEN


def test_a_new_file_in_another_convention_is_not_misread():
    with pytest.raises(DataError, match="--decimal"):
        source_of(["1.234"], ";", "0,5").encode(source_of(["1.5"]).training_table("y").schema, columns=[0])


def test_a_two_digit_year_that_lands_far_in_the_future_is_reported():
    for first, reported in (("14/03/68", True), ("14/03/24", False), ("14/03/2068", False)):
        notes = []
        read([first, "15/03/85"], notes)
        assert any("two-digit years" in note for note in notes) == reported
