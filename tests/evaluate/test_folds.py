import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glasswood.data.encode import training_table
from glasswood.evaluate.folds import Folding, GroupFolding, TimeFolding

column_keys = st.lists(st.one_of(st.integers(0, 12).map(float), st.just(np.nan)), min_size=1, max_size=60)


def table_of(classes):
    return training_table(np.zeros((len(classes), 1)), classes, task="classification")


def test_plain_folds_and_hold_outs_keep_each_class_share():
    table = table_of([0] * 80 + [1] * 20)
    for _, held in Folding().folds(table, 5):
        assert np.bincount(table.y[held]).tolist() == [16, 4]
    assert np.bincount(table.y[Folding().hold_out(table, 0.3)]).tolist() == [24, 6]


@given(column_keys, st.integers(2, 6))
def test_no_group_is_divided_even_in_nested_folds(keys, n_folds):
    keys, table = np.array(keys), table_of(np.arange(len(keys)) % 2)
    folding = GroupFolding(name="patient", keys=keys)
    splits = folding.folds(table, n_folds)
    for part in [table] + [table.take(training) for training, _ in splits]:
        held_out = folding.hold_out(part, 0.3)
        assert not np.isin(keys[part.positions[held_out]], keys[part.positions[~held_out]]).any()
        for training, held in folding.folds(part, n_folds):
            assert len(training) and len(held)
            assert not np.isin(keys[part.positions[held]], keys[part.positions[training]]).any()
    if splits:
        assert sorted(np.concatenate([held for _, held in splits])) == list(range(len(keys)))


def test_groups_of_one_class_are_spread_evenly():
    groups = np.arange(40.0).repeat(3)
    table = table_of((groups < 20).astype(int))
    for _, held in GroupFolding(name="patient", keys=groups).folds(table, 5):
        assert np.bincount(table.y[held]).tolist() == [12, 12]


@given(column_keys, st.integers(2, 6))
def test_time_runs_forward_only(keys, n_folds):
    keys, table = np.array(keys), table_of(np.arange(len(keys)) % 2)
    folding = TimeFolding(name="day", keys=keys)
    splits = folding.folds(table, n_folds)
    assert bool(splits) == (len(set(keys[~np.isnan(keys)])) > 1)
    for training, held in splits:
        assert keys[training].max() < keys[held].min()
    held_out = folding.hold_out(table, 0.25)
    if held_out.any():
        assert np.nanmax(keys[~held_out]) < keys[held_out].min()
