import numpy as np

from glasswood.data.encode import training_table
from glasswood.evaluate.folds import Folding, GroupFolding
from glasswood.evaluate.stability import stability
from glasswood.learn.options import Options
from glasswood.learn.registry import learner_named

X = np.random.default_rng(0).normal(size=(400, 8))


def fit(table):
    return learner_named("cart").fit(table, Options(max_depth=2, prune=False))


def test_a_clear_signal_is_stable_and_noise_is_not():
    clear = training_table(X, (X[:, 0] > -0.5) & (X[:, 1] > -1.2))
    noise = training_table(X, np.random.default_rng(1).integers(2, size=400))
    steady, shaky = (stability(fit, fit(table), table, Folding()) for table in (clear, noise))
    assert (steady.same_root, steady.same_top) == (1, 1) and steady.same_decisions > 0.98
    assert shaky.same_top <= shaky.same_root < 0.5 and shaky.same_decisions < 0.8


def test_numbers_agree_within_a_tenth_of_a_deviation():
    table = training_table(X, 1e6 * (X[:, 0] > 0) + X[:, 1])
    assert stability(fit, fit(table), table, Folding()).same_decisions > 0.98


def test_halves_are_made_of_whole_groups():
    table, groups, halves = training_table(X, X[:, 0] > 0), np.arange(400.0) // 10, []
    folding = GroupFolding(name="site", keys=groups)
    stability(lambda half: halves.append(half.positions) or fit(half), fit(table), table, folding, 3)
    for half in halves:
        assert np.unique(groups[half], return_counts=True)[1].tolist() == [10] * 20
    assert len({tuple(half) for half in halves}) == 3
