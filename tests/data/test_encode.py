import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from glasswood.data.encode import encode, training_table
from glasswood.data.schema import UNSEEN
from glasswood.errors import DataError, DataWarning, OptionError

NAN = np.nan


def learned(column, **options):
    """The description and keys of a frame's only column."""
    frame = column.to_frame("a") if hasattr(column, "to_frame") else {"a": column}
    table = training_table(frame, np.arange(len(column)) % 2, **options)
    return table.schema.columns[0], table.column(0)


def values(column, keys):
    return [column.value_of(key) for key in keys]


def test_a_float_matrix_is_not_copied():
    X = np.array([[1.0, NAN], [np.inf, 2.0], [-np.inf, 3.0]])
    table = training_table(X, [0, 1, 0])
    assert table.keys is X
    assert [(column.name, column.has_blanks) for column in table.schema.columns] == [
        ("x0", False),
        ("x1", True),
    ]
    assert encode(X, table.schema).keys is X


@pytest.mark.parametrize("library", [pd, pl])
def test_float_columns_of_a_frame_are_not_copied(library):
    frame = library.DataFrame({"a": [0.5, 1.5]})
    assert np.shares_memory(training_table(frame, [0, 1]).column(0), frame["a"].to_numpy())


def test_numpy_input_imports_no_other_library():
    script = (
        "import sys, numpy; from glasswood.data.encode import *; X = numpy.eye(3); "
        "encode(X, training_table(X, ['a', 'b', 'a']).schema); "
        "print({'polars', 'pandas', 'scipy', 'sklearn', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_sparse_input_stays_sparse_and_becomes_canonical():
    X = sparse.csr_matrix(([2, 1, 3, 0], [1, 0, 1, 1], [0, 3, 4]), shape=(2, 2))
    table = training_table(X, [0, 1])
    assert isinstance(table.keys, sparse.csr_array)
    assert (table.keys.data.tolist(), table.keys.indices.tolist()) == ([1.0, 5.0], [0, 1])
    assert X.data.tolist() == [2, 1, 3, 0]
    assert encode(X.tocoo(), table.schema).is_sparse


def test_rows_keep_each_columns_own_type():
    table = training_table([["a", 1, True, date(2024, 1, 2)], ["b", None, False, None]], [0, 1])
    assert [column.kind for column in table.schema.columns] == ["categorical", "numeric", "boolean", "date"]
    assert [column.value_of(table.column(at)[0]) for at, column in enumerate(table.schema.columns)] == [
        "a", 1.0, "true", date(2024, 1, 2)
    ]  # fmt: skip


MOMENT = datetime(2024, 3, 1, 12, 0, 30)


@pytest.mark.parametrize(
    ("column", "kind", "first"),
    [
        (pd.Series([3, None], dtype="Int8"), "numeric", 3),
        (pd.Series([3, None], dtype="uint64[pyarrow]"), "numeric", 3),
        (pd.Series([0.5, None], dtype="Float32"), "numeric", 0.5),
        (pd.Series([True, None], dtype="boolean"), "boolean", "true"),
        (pd.Series(["x", None], dtype="string[python]"), "categorical", "x"),
        (pd.Series(["x", pd.NA], dtype=object), "categorical", "x"),
        (pd.Series([Decimal("0.1"), None]), "numeric", 0.1),
        (pd.Series([MOMENT, None]), "date", MOMENT),
        (pd.Series([MOMENT, None]).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"), "date", MOMENT),
        (pd.Series([MOMENT, None], dtype="timestamp[us][pyarrow]"), "date", MOMENT),
        (pd.Series([timedelta(minutes=2), None]), "numeric", 120),
        (pd.cut(pd.Series([1, None]), [0, 5]), "ordered", "(0, 5]"),
        (pl.Series([3, None], dtype=pl.UInt8), "numeric", 3),
        (pl.Series([3, None], dtype=pl.Int128), "numeric", 3),
        (pl.Series([Decimal("0.1"), None]), "numeric", 0.1),
        (pl.Series([True, None]), "boolean", "true"),
        (pl.Series(["x", None], dtype=pl.Categorical), "categorical", "x"),
        (pl.Series([date(1960, 1, 2), None]), "date", date(1960, 1, 2)),
        (pl.Series([MOMENT.replace(tzinfo=UTC), None]).dt.convert_time_zone("Asia/Tokyo"), "date", MOMENT),
        (pl.Series([timedelta(minutes=2), None]), "numeric", 120),
        (np.array(["2024-03-01", "NaT"], "datetime64[D]"), "date", date(2024, 3, 1)),
    ],
)
def test_every_dtype_gives_its_value_and_its_blank(column, kind, first):
    description, keys = learned(column)
    assert (description.kind, description.has_blanks) == (kind, True)
    assert values(description, keys) == [first, None]


@pytest.mark.parametrize("wrap", [list, np.array, pl.Series, pd.Series])
def test_integers_past_two_to_the_53_stay_apart(wrap):
    integers = [-(2**60) - 1, 0, 2**53, 2**53 + 1]
    column, keys = learned(wrap(integers))
    assert column.wide
    assert (np.diff(keys) > 0).all()
    assert values(column, keys) == integers


def test_new_values_for_a_wide_column():
    table = training_table(np.array([[2**53], [2**53 + 1]]), [0, 1])
    rows = [{"x0": cell} for cell in (2**53 + 1, None, 7)]
    column = table.schema.columns[0]
    assert values(column, encode(rows, table.schema).column(0)) == [2**53 + 1, None, 7]
    assert values(column, encode(np.array([[np.inf], [2.0]]), table.schema).column(0)) == [np.inf, 2]
    assert values(column, encode({"x0": "9007199254740993"}, table.schema).column(0)) == [2**53 + 1]


@pytest.mark.parametrize(
    "wrap",
    [
        pl.Series,
        pd.Series,
        lambda cells: pd.Series(cells, dtype=object),
        lambda cells: np.array(cells, object),
    ],
)
@pytest.mark.parametrize("n_distinct", [3, 300, 20_000])
def test_long_text_columns_are_factorised_exactly(wrap, n_distinct):
    words = [None, *(f"word {number}" for number in range(n_distinct))]
    cells = [words[place] for place in np.random.default_rng(0).integers(0, len(words), 30_000)]
    column, keys = learned(wrap(cells))
    assert column.categories == tuple(sorted(set(cells) - {None}))
    assert values(column, keys) == cells


def test_declared_categories_keep_their_order_and_absent_values():
    order = ["low", "mid", "high"]
    for series, kind in (
        (pl.Series(["high", "low"], dtype=pl.Enum(order)), "categorical"),
        (pd.Series(pd.Categorical(["high", "low"], order)), "categorical"),
        (pd.Series(pd.Categorical(["high", "low"], order, ordered=True)), "ordered"),
    ):
        column, keys = learned(series)
        assert (column.kind, column.categories, keys.tolist()) == (kind, tuple(order), [2, 0])
        table = training_table(np.eye(2), series)
        assert (table.schema.target.classes, table.y.tolist()) == (tuple(order), [2, 0])


def test_kinds_override_what_is_inferred():
    column, keys = learned([10, 9, 10], kinds={"A": "categorical"})
    assert (column.categories, column.stored_as, keys.tolist()) == (("9", "10"), "number", [1, 0, 1])
    column, keys = learned(["10-14", "5-9", "0-4"], kinds={"a": "ordered"})
    assert (column.categories, keys.tolist()) == (("0-4", "5-9", "10-14"), [2, 1, 0])
    column, keys = learned(["High", "low", None], kinds={"a": ["low", "mid", "high"]})
    assert (column.kind, values(column, keys)) == ("ordered", ["high", "low", None])
    assert values(*learned(["007", "010"], kinds={"a": "numeric"})) == [7, 10]
    assert values(*learned([20240131, 20240201], kinds={"a": "date"})) == [
        date(2024, 1, 31),
        date(2024, 2, 1),
    ]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"kinds": {"a": ["x", "y"]}}, DataError, "lacks 'z'"),
        ({"kinds": {"a": "boolean"}}, DataError, "cannot be boolean"),
        ({"kinds": {"a": "numeric"}}, DataError, "'x' in column 'a' is not a number"),
        ({"kinds": {"a": "date"}}, DataError, "'x' in column 'a' is not a date"),
        ({"kinds": {"a": "prose"}}, OptionError, "Choose from numeric"),
        ({"kinds": {"b": "numeric"}}, DataError, "no column 'b'"),
        ({"ignore": ["a"]}, OptionError, "Every column is ignored"),
    ],
)
def test_impossible_choices_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        learned(["x", "y", "z"], **options)


def test_an_array_may_still_hold_an_ignored_column():
    X = np.arange(6.0).reshape(2, 3)
    schema = training_table(X, [0, 1], ignore=["x1"]).schema
    assert encode(X, schema).keys.tolist() == encode(X[:, [0, 2]], schema).keys.tolist() == [[0, 2], [3, 5]]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.ones(3), [0, 1, 0], "Reshape your data"),
        (np.ones((2, 2), complex), [0, 1], "Complex data not supported"),
        (np.ones((3, 0)), [0, 1, 0], r"0 feature\(s\) \(shape=\(3, 0\)\) while a minimum of 1 is required"),
        (np.ones((0, 3)), [], r"0 sample\(s\)"),
        (np.eye(2), None, "requires y to be passed"),
        (np.eye(2), [0], "inconsistent numbers of samples"),
        (np.eye(2), np.ones((2, 2, 2)), "y should be a 1d array"),
        ([[1, 2], [3]], [0, 1], "differ in length"),
        (np.array([[{"a": 1}], [1]], object), [0, 1], "argument must be a string.* number"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], "named 'a'"),
    ],
)
def test_bad_shapes_are_named(X, y, message):
    with pytest.raises(DataError, match=message):
        training_table(X, y)


@pytest.fixture
def schema():
    frame = {
        "sky": ["Sunny", "Rain"],
        "size": [1, 2],
        "grade": ["a", "b"],
        "age": [1.5, 2],
        "on": ["no", "yes"],
    }
    return training_table(frame, ["no", "yes"], kinds={"size": "categorical", "grade": "ordered"}).schema


ROW = {"extra": [1], "on": True, "AGE": "7", "grade": "b", "size": "2.0", "sky": " SUNNY"}


@pytest.mark.parametrize("wrap", [dict, pd.Series, lambda row: [row], lambda row: pd.DataFrame([row])])
def test_rows_match_by_name_and_in_any_spelling(schema, wrap):
    assert encode(wrap(ROW), schema).block(range(5)).tolist() == [[1, 1, 1, 7, 1]]


def test_only_used_columns_are_needed(schema):
    np.testing.assert_array_equal(encode({"age": 3}, schema, columns=[3]).block([0, 3]), [[NAN, 3]])
    with pytest.raises(DataError, match="columns 'sky', 'on', which the data lacks"):
        encode({"age": 3}, schema, columns=[0, 3, 4])
    with pytest.raises(DataError, match="X has 2 features, but Glasswood is expecting 5"):
        encode(np.eye(2), schema, columns=[0])


def test_unseen_categories_give_one_warning(schema):
    frame = pl.DataFrame({"sky": ["Fog", "Fog", "Rain", None], "grade": ["z", "a", "a", "a"]})
    with pytest.warns(DataWarning) as caught:
        table = encode(frame, schema, columns=[0, 2])
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert "column 'sky' has 'Fog' (2 rows); column 'grade' has 'z' (1 row)" in str(caught[0].message)
    np.testing.assert_array_equal(table.block([0, 2]).T, [[UNSEEN, UNSEEN, 0, NAN], [NAN, 0, 0, 0]])


def test_a_table_without_rows_encodes(schema):
    frame = pl.DataFrame(schema=dict.fromkeys(["sky", "size", "grade", "age", "on"], pl.String))
    assert encode(frame, schema).block(range(5)).shape == (0, 5)


def test_a_named_frame_fits_a_model_from_an_array():
    schema = training_table(np.eye(2), [0, 1]).schema
    assert encode(pd.DataFrame({"a": [5], "b": [6]}), schema).block([0, 1]).tolist() == [[5, 6]]
