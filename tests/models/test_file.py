"""The model file keeps everything, and a damaged one is refused."""

import json
import math
import warnings
from dataclasses import fields
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import chain_model, random_model, random_rows, random_rule_model, random_tree_model

import glasswood as gw
from glasswood.errors import ModelFileError
from glasswood.models.results import Evaluation, Finding, Score

SAVED = Path(__file__).parent / "saved"

pytestmark = pytest.mark.filterwarnings("ignore::glasswood.errors.DataWarning")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("file") / "model.json"


def reloaded(model, path):
    model.save(path)
    return gw.load(path)


@given(seed=st.integers(0, 2**32))
def test_a_tree_comes_back_bit_for_bit(seed, path):
    model = random_tree_model(seed)
    loaded = reloaded(model, path)
    assert (loaded.schema, loaded.training) == (model.schema, model.training)
    assert list(map(type, loaded.schema.target.classes)) == list(map(type, model.schema.target.classes))
    np.testing.assert_array_equal(loaded.costs, model.costs)
    for field in fields(model.tree):
        array = getattr(loaded.tree, field.name)
        np.testing.assert_array_equal(array, getattr(model.tree, field.name), strict=True)
        assert array.flags.c_contiguous


@given(seed=st.integers(0, 2**32))
def test_a_rule_list_comes_back(seed, path):
    model = random_rule_model(seed)
    for loaded, rule in zip(reloaded(model, path).ordered_rules, model.ordered_rules, strict=True):
        np.testing.assert_equal(vars(loaded), vars(rule))


def test_a_chain_5000_deep_has_a_line_for_each_node(path):
    assert reloaded(chain_model(5000), path).depth == 5000
    assert sum(line.lstrip().startswith('{"id": ') for line in path.read_text().splitlines()) == 10_001


def test_training_results_survive_whatever_they_hold(path):
    evaluation = Evaluation("hold-out", 1, (Score("rmse", np.float64(2), -math.inf, math.inf, 0.0, False),))
    results = {"evaluation": evaluation, "findings": (Finding("leak", "晴", rows=(0, 3)),)}
    options = {"costs": {("a", "b"): np.int64(5)}, "monotonic": np.array([1, 0]), "prune": False}
    model = chain_model(1).recording(options=options, command="train caf\udce9.csv", **results)
    assert reloaded(model, path).training == msgspec.structs.replace(
        model.training,
        options={"costs": [[["a", "b"], 5]], "monotonic": [1, 0], "prune": False},
        command="train caf\\udce9.csv",
    )


def test_a_model_that_would_not_load_leaves_the_old_file(path):
    chain_model(2).save(path)
    broken = chain_model(1)
    broken.tree.value[0] = np.nan
    with pytest.raises(ModelFileError, match="cannot be saved"):
        broken.save(path)
    assert gw.load(path).depth == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2.*Upgrade"),
        ('"version": 1', '"version": 0', "no format version 0"),
        ('"kind": "tree"', '"kind": "hedge"', "newer release.*hedge"),
        ('"weight"', '"heft"', "newer release.*heft"),
        ("glasswood-model", "other", "not a Glasswood model"),
        ('"children": [1, 2]', '"children": [0, 2]', "node 0 breaks"),
        ('"children": [3, 4]', '"children": [3, 4, 5]', "children are missing"),
        ('"blank": 0', '"blank": 2', "node 0.*does not exist"),
        ('"column": "x"', '"column": "\\u001b[2J"', r"'\\x1b\[2J' is not in the schema"),
        ('"at_most": 0.0', '"at_most": "2024-01-01"', "no threshold"),
        ('"at_most": 0.0', f'"at_most": {10**400}', "damaged"),
        ('"n_rows": 12', '"n_rows": ' + "[" * 100_000, "damaged"),
        ("\n}\n", "", "damaged.*Restore"),
    ],
    ids=range(13),
)
def test_a_bad_file_gets_its_cause_and_a_remedy(old, new, message, path):
    chain_model(2).save(path)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ModelFileError, match=message):
        gw.load(path)


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"\x80\x04pickle", b"[1]", b'{"a": 1}\n{"a": 2}\n'])
def test_other_files_are_not_models(content, path):
    path.write_bytes(content)
    with pytest.raises(ModelFileError, match="not a Glasswood model"):
        gw.load(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelFileError, match=r"Cannot read .*absent\.json"):
        gw.load(tmp_path / "absent.json")


def test_an_editor_may_reformat_the_file(path):
    chain_model(2).save(path)
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True), encoding="utf-8-sig")
    assert gw.load(path).n_leaves == 3


ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    2**31,
    2**63,
    10**30,
    -0.5,
    1e308,
    "",
    "x",
    "stop",
    "blend",
    "nan",
    "-inf",
]
ODD_VALUES += [[], {}, [0], [[]], "0001-01-01", "99999-01-01", "date", "ordered", "number", "is-blank"]


def damage(document, rng):
    """Delete, repeat or replace one value, most often inside the model."""
    slots, pending = [], [document["model"] if rng.random() < 0.7 else document]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            slots.append((holder, key))
            pending += [holder[key]] * isinstance(holder[key], dict | list)
    (holder, key), (other, other_key) = (slots[at] for at in rng.integers(len(slots), size=2))
    action = rng.random()
    if action < 0.15:
        del holder[key]
    elif action < 0.25 and isinstance(holder, list):
        holder.append(holder[key])
    else:
        namesakes = [one[key] for one, name in slots if name == key]
        pool = namesakes if action < 0.6 else [*ODD_VALUES, other[other_key]]
        holder[key] = json.loads(json.dumps(pool[rng.integers(len(pool))]))


def assert_refused_or_sound(path, rows):
    try:
        model = gw.load(path)
    except ModelFileError:
        return
    if tree := getattr(model, "tree", None):
        # What the compiled traversal never checks.
        inner = tree.n_children > 0
        assert (tree.first_child[inner] > np.flatnonzero(inner)).all()
        assert tree.n_children.sum() == tree.n_nodes - 1 and (inner == (tree.column >= 0)).all()
        assert (np.maximum(tree.blank, tree.other) < tree.n_children).all()
        assert (tree.route_branch < np.repeat(tree.n_children, tree.n_routes)).all()
    with warnings.catch_warnings(action="ignore"):
        try:
            assert len(model.predict(rows)) == len(rows)
            assert str(model) and str(model.rules()) and model.export("python") and model.export("sql")
        except gw.GlasswoodError:
            # The damage made a sound model of other columns.
            return


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32))
def test_damaged_files_are_refused_or_sound(seed, path):
    rng, rows = np.random.default_rng(seed), random_rows(seed, 30)
    random_model(seed).save(path)
    content = path.read_bytes()
    for _ in range(10):
        document = json.loads(content)
        damage(document, rng)
        path.write_text(json.dumps(document))
        assert_refused_or_sound(path, rows)
        flipped = bytearray(content)
        flipped[rng.integers(len(content))] ^= 1 << rng.integers(8)
        path.write_bytes(flipped)
        assert_refused_or_sound(path, rows)


@pytest.mark.parametrize("name", sorted(path.stem for path in SAVED.glob("version-1/*.json")))
def test_files_of_format_version_1_still_open_and_predict(name):
    """These files stand for users' saved models. Add to them, but never write them again."""
    model = gw.load(SAVED / "version-1" / f"{name}.json")
    expected = pl.read_csv(SAVED / "version-1" / f"{name}.csv")
    rows = gw.read_table(SAVED / "rows.csv")
    assert model.predict(rows).tolist() == expected["prediction"].to_list()
    if model.schema.target.is_classification:
        np.testing.assert_allclose(model.predict_proba(rows), expected.drop("prediction"), atol=1e-12)
