import numpy as np
import pandas as pd
import polars as pl
import pytest

from glasswood.data.encode import encode, training_table
from glasswood.errors import DataError


def table_for(y, **options):
    return training_table(np.arange(len(y), dtype=float)[:, None], y, **options)


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["yes", "no", "yes"], ("no", "yes")),
        (np.array(["2", "10", "2"]), ("10", "2")),
        (pl.Series([True, False, True]), (False, True)),
        (np.array([3, -2, 3], np.int8), (-2, 3)),
        (pd.Series([1.0, 0.0, 1.0]), (0.0, 1.0)),
        (np.array([2**60 + 1, 2**60, 2**60 + 1]), (2**60, 2**60 + 1)),
        (["Yes", "no", "Yes "], ("Yes", "no")),
    ],
)
def test_classes_come_back_as_given(y, classes):
    table = table_for(y)
    found = table.schema.target.classes
    assert found == classes
    assert list(map(type, found)) == list(map(type, classes))
    assert table.y.dtype == np.int32
    assert table.y[0] == table.y[2] != table.y[1]
    assert encode(table.keys, table.schema, y=y).y.tolist() == table.y.tolist()


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (np.arange(200) % 6 - 2, "classification"),
        (np.arange(4000) % 28, "regression"),
        ([3, 5, 8, 13, 21], "regression"),
        ([0.5, 1.5] * 10, "regression"),
        ([7], "classification"),
    ],
)
def test_the_task_is_inferred(y, task):
    assert table_for(y).schema.target.task == task


def test_the_task_can_be_chosen():
    assert table_for([True, False], task="regression").y.tolist() == [1.0, 0.0]
    assert len(table_for(np.arange(50), task="classification").schema.target.classes) == 50
    with pytest.raises(DataError, match="Unknown label type: continuous"):
        table_for(np.linspace(0, 1, 50), task="classification")
    with pytest.raises(DataError, match="'good' in column 'y' is not a number"):
        table_for(["good", "bad"], task="regression")


def test_blank_targets_and_zero_weights_are_left_out_and_counted():
    notes = []
    X = {"kind": ["a", "gone", "b", "gone", "gone"]}
    table = training_table(X, ["x", None, "y", "z", " "], sample_weight=[1, 1, 2, 0, 1], notes=notes)
    assert (table.source_rows.tolist(), table.weights.tolist()) == ([0, 2], [1, 2])
    assert (table.schema.columns[0].categories, table.schema.target.classes) == (("a", "b"), ("x", "y"))
    assert notes == ["Left out 2 rows with a blank 'y'.", "Left out 1 row with a weight of zero."]


def test_unit_weights_are_dropped():
    assert table_for([0, 1], sample_weight=[1, 1]).weights is None
    assert table_for([0, 1, 1], sample_weight=[1, 0, 1]).weights is None


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        ([0, 1], [1, -1], "row index 1: .*is -1"),
        ([0, 1], [np.nan, 1], "row index 0: .*is blank"),
        ([0, 1], [0, 0], "weight .* is zero"),
        ([np.nan, np.nan], None, "No row is left"),
        ([1.5, np.inf], None, "row index 1: .*infinity"),
    ],
)
def test_unusable_targets_and_weights(y, weights, message):
    with pytest.raises(DataError, match=message):
        table_for(y, sample_weight=weights)


def test_classes_that_are_numbers_match_in_any_spelling():
    schema = table_for([5, 1000]).schema
    assert encode(np.ones((4, 1)), schema, y=["$1,000.00", "05", "5", "other"]).y.tolist() == [1, 0, 0, -1]


def test_new_targets_follow_the_stored_classes():
    schema = table_for([0, 1]).schema
    table = encode(np.arange(4.0)[:, None], schema, y=["1.0", "NA", "7", "0"], sample_weight=[1, 2, 3, 4])
    assert (table.y.tolist(), table.source_rows.tolist()) == ([1, -1, 0], [0, 2, 3])
    assert (table.column(0).tolist(), table.weights.tolist()) == ([0, 2, 3], [1, 3, 4])
