"""Models and their data for the tests of the picture and the report."""

from functools import cache

import numpy as np
import polars as pl
from support import ROOT, shared_table

import glasswood as gw
from glasswood.data.schema import Column, Schema, Target
from glasswood.learn.procedure import train
from glasswood.models.results import SizeCurve, SizePoint, Training
from glasswood.models.tree import STOP, Tree
from glasswood.models.tree_model import TreeModel

HOSTILE = [
    "</script><script>window.owned=1</script>",
    '"><img src=x onerror="window.owned=1">',
    "it's, <!-- ]]> &amp; {{ 7*7 }}",
    "line\nbreak\x07\ufffe",
    "__proto__",
]


def tree_of_splits(n_children, thresholds):
    """Tests of one number, with nodes in breadth-first order, one row a leaf and alternating classes."""
    n_children = np.asarray(n_children, np.int32)
    is_leaf, n_nodes = n_children == 0, len(n_children)
    threshold = np.full(n_nodes, np.nan)
    threshold[~is_leaf] = thresholds
    none = np.zeros(0, np.int32)
    shape = (
        n_children,
        np.where(is_leaf, -1, 0).astype(np.int32),
        threshold,
        np.where(is_leaf, STOP, 0).astype(np.int32),
        np.full(n_nodes, STOP, np.int32),
        np.zeros(n_nodes, np.int32),
        none,
        none,
    )
    at_leaves = np.eye(2)[np.cumsum(is_leaf) % 2] * is_leaf[:, None]
    stats = Tree(*shape, at_leaves, at_leaves, threshold, threshold).summed_upward(at_leaves)
    weight = stats.sum(axis=1)
    return TreeModel(
        schema=Schema((Column("x", "numeric"),), Target("y", "classification", ("a", "b"))),
        training=Training("cart", int(weight[0])),
        tree=Tree(*shape, stats, stats / weight[:, None], weight, 1.0 * ~is_leaf),
    )


def chain(depth):
    return tree_of_splits([2, *[0, 2] * (depth - 1), 0, 0], np.arange(depth))


def bush(n_leaves):
    return tree_of_splits([2] * (n_leaves - 1) + [0] * n_leaves, np.arange(n_leaves - 1))


def _example(name, target, **options):
    frame = gw.read_table(ROOT / "examples" / f"{name}.csv")
    return train(frame, target, **{"folds": 2, **options}), frame


def _reference(name, **options):
    frame = gw.read_table(shared_table(name))
    frame = frame.head(4000)
    return train(frame, frame.columns[-1], folds=2, **options), frame


def _made(columns, **options):
    frame = pl.DataFrame(columns)
    return train(frame, frame.columns[-1], **{"model": "cart", "folds": 2, "prune": False, **options}), frame


def _chinese():
    random = np.random.default_rng(0)
    income, days = random.gamma(4, 5, 400).round(1), random.integers(0, 1200, 400)
    jobs = random.choice(["教师", "工程师", "自由职业者", "公务员及事业单位人员", "学生"], 400)
    points = 1 * (income > 18) + np.isin(jobs, ["教师", "公务员及事业单位人员"]) + (days > 700)
    outcome = np.array(["拒绝", "需要人工复核并补充材料之后再决定", "批准", "批准"])[points]
    dates = np.datetime64("2021-01-01") + days
    return _made({"年收入（万元）": income, "职业类别": jobs, "申请日期": dates, "审批结果": outcome})


def _hostile():
    picks = np.random.default_rng(0).integers(0, len(HOSTILE), (len(HOSTILE), 300))
    columns = {name: [HOSTILE[at] for at in row] for name, row in zip(HOSTILE, picks, strict=True)}
    labels = [HOSTILE[at] for at in (picks >= 2).sum(axis=0) % len(HOSTILE)]
    return _made(columns | {f"</title>{HOSTILE[1]}": labels}, max_leaves=24)


def _long_names():
    random = np.random.default_rng(0)
    names = ["W" * 90, "Общая площадь жилого помещения " * 3, "हिन्दी ação 🙂 " * 6]
    picks = random.integers(0, 3, 200)
    columns = {names[0]: [names[at] for at in picks], names[1]: random.normal(size=200) * 1e-7}
    labels = [names[at] for at in (picks + (columns[names[1]] > 0)) % 3]
    return _made(columns | {"M" * 80: labels})


def _extremes():
    random = np.random.default_rng(0)
    picks = random.integers(0, 4, (5, 400))
    columns = {
        "huge": np.array([-np.inf, -1e308, 1e308, np.inf])[picks[0]],
        "tiny": np.array([1e-300, 2e-300, 5e-324, np.nan])[picks[1]],
        "wide": 2**53 + picks[2],
        "moment": np.datetime64("2024-01-01T12:00:00", "us") + picks[3] * 30_000_000,
        "flag": picks[4] > 1,
    }
    return _made(columns | {"y": (picks > 1).sum(axis=0) > 2})


def _regression():
    model, frame = _example("penguins", "body_mass_g", model="cart", max_leaves=10, prune=False)
    points = tuple(SizePoint(leaves, 300 + 500 / leaves, 12.0) for leaves in (1, 2, 4, 8, 16, 64))
    return model.recording(size_curve=SizeCurve("rmse", points)), frame


def _many_branches():
    codes = np.arange(2000) % 200
    return _made(
        {"code": [f"c{code}" for code in codes], "y": [f"k{code % 40}" for code in codes]}, model="id3"
    )


_CASES = {
    "penguins": lambda: _example("penguins", "species"),
    "credit": lambda: _example("credit", "class", costs={"bad": 5, "good": 1}, max_leaves=8),
    "blends": lambda: _example("credit", "class", model="c45"),
    "rules": lambda: _example("credit", "class", model="c45", simplify=True, folds=0),
    "soybean": lambda: _reference("soybean", model="c45"),
    "letters": lambda: _reference("letter", model="cart", max_leaves=500, prune=False),
    "regression": _regression,
    "chinese": _chinese,
    "hostile": _hostile,
    "long-names": _long_names,
    "extremes": _extremes,
    "many-branches": _many_branches,
    "one-class": lambda: _made({"x": [1.0, 2, 3] * 5, "y": ["a"] * 15}),
    "one-row": lambda: _made({"x": [1.0], "y": [2.5]}),
    "chain": lambda: (chain(5000), None),
}
NAMES = list(_CASES)


@cache
def case(name):
    """A model, and the frame that it was trained on."""
    return _CASES[name]()
