"""The SQL export on servers, named as docs/exports.md describes. Only temporary tables are made."""

import json
import math
import os
from contextlib import closing
from functools import partial

import polars as pl
import pytest
from engines import assert_agrees, sql_answers
from label_cases import random_label_tree
from made_up import chain_model, random_model, random_rows

from glasswood.models.tree import BLEND, STOP

TYPES = {pl.Float64: "DOUBLE PRECISION", pl.Int64: "BIGINT", pl.Date: "DATE", pl.Boolean: "BOOLEAN"}


def on_server(connection, dialect, model, frame):
    # A server stores rows in any order.
    frame = frame.select(pl.int_range(pl.len()).alias("position"), pl.all())
    quote, moment = ("`", "DATETIME(6)") if dialect == "mysql" else ('"', "TIMESTAMP")
    types = TYPES | {pl.Datetime: moment}
    columns = ", ".join(
        f"{quote}{name.replace(quote, 2 * quote)}{quote} {types.get(dtype.base_type(), 'TEXT')}"
        for name, dtype in frame.schema.items()
    )
    with closing(connection.cursor()) as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE glasswood_rows ({columns})")
        cursor.executemany(
            f"INSERT INTO glasswood_rows VALUES ({', '.join(['%s'] * frame.width)})", frame.rows()
        )
        cursor.execute(model.export("sql", dialect=dialect, table="glasswood_rows"))
        rows = sorted(cursor.fetchall(), key=lambda row: row[0])
        cursor.execute("DROP TABLE glasswood_rows")
    return sql_answers(rows, frame)


def assert_all_agree(engine, n_models, depth, storable=lambda rows: rows):
    for seed in range(n_models):
        assert_agrees(engine, random_model(seed), storable(random_rows(seed)))
    for seed in range(n_models // 3):
        assert_agrees(engine, random_label_tree(seed), storable(random_rows(seed)))
    for blank in (STOP, BLEND):
        assert_agrees(engine, chain_model(depth, blank), pl.DataFrame({"x": [None, 0.0, 70.5, 6000.0]}))


def connected(variable, driver):
    if variable not in os.environ:
        pytest.skip(f"{variable} names no server")
    return closing(pytest.importorskip(driver).connect(**json.loads(os.environ[variable])))


def test_postgresql():
    with connected("GLASSWOOD_TEST_POSTGRES", "psycopg") as connection:
        connection.execute("SET jit = off")
        assert_all_agree(partial(on_server, connection, "postgres"), 150, 5000)


def test_mysql():
    def without_nan_or_infinity(rows):
        return rows.with_columns(pl.col(pl.Float64).replace([math.inf, -math.inf], None).fill_nan(None))

    with connected("GLASSWOOD_TEST_MYSQL", "pymysql") as connection:
        assert_all_agree(partial(on_server, connection, "mysql"), 150, 5000, without_nan_or_infinity)


def test_spark(tmp_path):
    builder = pytest.importorskip("pyspark.sql").SparkSession.builder.master("local[1]")
    settings = {
        "ui.enabled": "false",
        "driver.host": "127.0.0.1",
        "driver.bindAddress": "127.0.0.1",
        "sql.warehouse.dir": str(tmp_path),
    }
    with builder.config(
        map={f"spark.{name}": value for name, value in settings.items()}
    ).getOrCreate() as spark:

        def on_spark(model, frame):
            frame.write_parquet(path := tmp_path / "rows.parquet")
            spark.read.parquet(str(path)).createOrReplaceTempView("data")
            return sql_answers(spark.sql(model.export("sql", dialect="spark")).collect(), frame)

        assert_all_agree(on_spark, 12, 30)
