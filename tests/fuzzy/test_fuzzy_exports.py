"""The exports of fuzzy models, run for real, give the answers of `predict`."""

import os
import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
import pytest
import sqlglot
from engines import EXHAUSTIVE, in_duckdb, in_node, in_python, in_sqlite, node_output
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import TRAINING, random_rows, random_tree_model

import glasswood as gw
from glasswood.errors import DataWarning, ExportError
from glasswood.export.sql.dialects import DIALECTS
from glasswood.models.conditions import branch_conditions
from glasswood.models.fuzzy.conditions import INFERENCES, Is
from glasswood.models.fuzzy.model import FuzzyModel, bare_tree
from glasswood.models.fuzzy.terms import Given, Slope, Term

SCRIPTS = [in_python, in_node]
every_engine = pytest.mark.parametrize("engine", [in_sqlite, in_duckdb, *SCRIPTS])


def random_term(rng, index, name):
    keys = TRAINING.column(index)
    curve = str(rng.choice(["linear", "smooth", "sigmoid", "gaussian"]))
    # The tail of an endless curve would reach past the largest double.
    largest = np.inf if curve in ("linear", "smooth") else 1e300
    points = np.sort(rng.choice(keys[np.abs(keys) < largest], 4)).tolist()
    rise, fall = Slope(*points[:2], curve), Slope(*points[:1:-1], curve)
    return Term(name, rise if rng.random() < 0.7 else None, fall if rng.random() < 0.7 else None)


def random_fuzzy_model(seed):
    """A random tree, with any shapes in place of its thresholds. They leave gaps, where no rule fires."""
    crisp, rng = random_tree_model(seed), np.random.default_rng(seed)
    tree, edges, terms = crisp.tree, [None], {}
    for node in np.flatnonzero(tree.n_children):
        for condition in branch_conditions(tree, node):
            index, term = condition.column, condition
            column = crisp.schema.columns[index]
            # Rules join a path's terms as neighbours, which these are not, so a column has one soft test.
            is_soft = not (column.is_unordered or column.wide) and node == np.argmax(tree.column == index)
            if is_soft:
                term = random_term(rng, index, f"</script>\n{len(edges)}")
                terms[index] = (*terms.get(index, ()), term)
            edges.append(Is(index, term, float(rng.choice([0, 0.3, 1]))))
    has_classes = crisp.schema.target.is_classification
    model = FuzzyModel(
        schema=crisp.schema,
        training=crisp.training,
        costs=crisp.costs,
        tree=bare_tree(tree.n_children, edges, tree.stats, tree.value, tree.weight, tree.gain),
        edges=tuple(edges),
        terms=terms,
        inference=str(rng.choice(INFERENCES)),
        conclusion=str(rng.choice(["shares", "truth", "class"])) if has_classes else "shares",
    )
    if seed % 4 == 0:
        shortened = (replace(rule, conditions=rule.conditions[-2:], node=None) for rule in model.fuzzy_rules)
        return replace(model, simplified=tuple(shortened))
    is_bounded = all(s.is_bounded for own in terms.values() for t in own for s in (t.rise, t.fall) if s)
    return replace(model, sharpness=4) if has_classes and is_bounded else model


def assert_agrees(engine, model, frame):
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        table = model.encode(frame)
    answers = engine(model, frame)
    if engine in SCRIPTS:
        strengths = model.strengths(table)
        strongest = np.argmax(strengths >= strengths.max(axis=1, keepdims=True) * (1 - 1e-9), axis=1) + 1
        assert [rule or 0 for *_, rule in answers] == (strongest * strengths.any(axis=1)).tolist()
    else:
        # A fuzzy query has no column `rule`, so what stands in its place is the last probability.
        answers = [(prediction, [*most, last], None) for prediction, most, last in answers]
    predictions, probabilities, _ = zip(*answers, strict=True)
    if model.schema.target.is_classification:
        assert list(predictions) == model.classes[model.decisions(table)].tolist()
        np.testing.assert_allclose(probabilities, model.values(table), rtol=0, atol=1e-9)
    else:
        np.testing.assert_allclose(predictions, model.decisions(table), rtol=0, atol=1e-9)


@every_engine
@settings(max_examples=400 if EXHAUSTIVE else 15)
@given(seed=st.integers(0, 2**32))
def test_random_models(engine, seed):
    assert_agrees(engine, random_fuzzy_model(seed), random_rows(seed, 80))


@every_engine
@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        ("FuzzyTreeClassifier", "species"),
        ("FuzzyTreeRegressor", "body_mass_g"),
        ("FuzzyID3Classifier", "species"),
        ("MinAmbiguityClassifier", "species"),
    ],
)
def test_trained_models(engine, estimator, target):
    frame = gw.read_table(os.path.join(os.path.dirname(__file__), "../../examples/penguins.csv"))
    known = frame.drop_nulls(target)
    model = getattr(gw, estimator)().fit(known.drop(target), known[target]).model_
    assert model.terms
    assert_agrees(engine, model, frame)


def model_on_x(terms, classes=("a", "b")):
    """One rule for each term, the classes taking turns."""
    crisp = random_tree_model(0)
    edges = (None, *(Is(0, term, 0.5) for term in terms))
    stats = np.eye(len(classes))[np.arange(len(terms)) % len(classes)]
    stats = np.vstack((stats.sum(axis=0), stats))
    weight = stats.sum(axis=1)
    tree = bare_tree(
        [len(terms)] + [0] * len(terms), edges, stats, stats / weight[:, None], weight, 0 * weight
    )
    schema = type(crisp.schema)(
        crisp.schema.columns[:1], type(crisp.schema.target)("y", "classification", classes)
    )
    vocabulary = {0: tuple(terms)} if isinstance(terms[0], Term) else {}
    return FuzzyModel(schema=schema, training=crisp.training, tree=tree, edges=edges, terms=vocabulary)


def bell(name, centre):
    return Term(name, Slope(centre - 1, centre, "gaussian"), Slope(centre + 1, centre, "gaussian"))


FAR_FROM_TWO_BELLS = pl.DataFrame({"x": [-1e300, -50.0, -30.0, 0.05, 20.0, 36.0, 1e6, None]})


@every_engine
def test_the_far_tails_of_bells_still_decide(engine):
    assert_agrees(engine, model_on_x([bell("low", 0.0), bell("high", 0.1)]), FAR_FROM_TWO_BELLS)


@every_engine
@pytest.mark.parametrize("inference", ["max-min", "sum-product"])
def test_more_rules_than_a_query_has_columns(engine, inference):
    terms = [Term(f"t{at}", Slope(at - 1.0, at), Slope(at + 1.0, at)) for at in range(2100)]
    if engine is in_duckdb and not EXHAUSTIVE:
        terms = terms[:100]
    rows = pl.DataFrame({"x": [0.25, 70.75, 2098.5, 5000.0, None]})
    assert_agrees(engine, replace(model_on_x(terms), inference=inference), rows)


@every_engine
def test_given_memberships(engine):
    assert_agrees(engine, model_on_x([Given("Outlook", "Sunny")]), pl.DataFrame({"x": [0.0, 0.3, 1.0, None]}))


def test_a_membership_past_1_gets_no_answer():
    model, rows = model_on_x([Given("Outlook", "Sunny")]), pl.DataFrame({"x": [1.5]})
    assert in_sqlite(model, rows) == in_duckdb(model, rows) == [(None, (None,), None)]
    with pytest.raises(ValueError, match="between 0 and 1"):
        in_python(model, rows)
    caught = "try { predict({x: 1.5}); } catch (error) { console.log(JSON.stringify(error.message)); }"
    assert "between 0 and 1" in node_output(model.export("javascript") + caught)


def test_scripts_give_the_degrees_and_the_strengths():
    model = model_on_x([Term("low", None, Slope(4.0, 0.0)), Term("high", Slope(0.0, 2.0), None)])
    module = {}
    exec(model.export("python"), module)
    script = model.export("javascript") + "console.log(JSON.stringify(predict({x: 1})));"
    for answer in (module["predict"]({"x": 1}), node_output(script)):
        assert answer["degrees"] == {"a": 0.75, "b": 0.5}
        assert answer["probabilities"] == {"a": 0.6, "b": 0.4}
        assert list(map(list, answer["nodes"])) == [[1, 0.75], [2, 0.5]]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses(dialect):
    for inference in INFERENCES:
        model = replace(model_on_x([bell("a", 0.0), bell("b", 1.0), bell("c", 2.0)]), inference=inference)
        assert len(sqlglot.parse(model.export("sql", dialect=dialect), read=dialect)) == 1


@pytest.mark.parametrize("target", ["onnx", "dot"])
def test_other_targets_name_those_that_work(target):
    with pytest.raises(ExportError, match=r"fuzzy.*Export it to"):
        model_on_x([bell("a", 0.0)]).export(target)


@pytest.mark.parametrize(
    ("dialect", "variable", "driver"),
    [("postgres", "GLASSWOOD_TEST_POSTGRES", "psycopg"), ("mysql", "GLASSWOOD_TEST_MYSQL", "pymysql")],
)
def test_on_a_server(dialect, variable, driver):
    from export.test_servers import connected, on_server

    with connected(variable, driver) as connection:
        if dialect == "postgres":
            connection.execute("SET jit = off")
        engine = partial(on_server, connection, dialect)
        for seed in range(60):
            rows = random_rows(seed, 60)
            if dialect == "mysql":
                rows = rows.with_columns(pl.col(pl.Float64).replace([np.inf, -np.inf], None).fill_nan(None))
            assert_agrees(engine, random_fuzzy_model(seed), rows)
        assert_agrees(engine, model_on_x([bell("low", 0.0), bell("high", 0.1)]), FAR_FROM_TWO_BELLS)
