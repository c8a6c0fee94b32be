"""Reasons for every row of a table, as columns to set beside its predictions."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.table import Table
from glasswood.explain.changes import Changes, locked_columns, smallest_changes
from glasswood.explain.contributions import contributions
from glasswood.explain.ends import Ends, Explainable, ends_of
from glasswood.explain.grounds import grounds_of, is_irregular
from glasswood.models.wording import key_text, visible

_CELLS_A_BLOCK = 1 << 20
_GROUND_TYPES = {
    "rule": pl.Int64,
    "reason": pl.String,
    "support": pl.Float64,
    "confidence": pl.Float64,
    "interval_low": pl.Float64,
    "interval_high": pl.Float64,
}


def columns_by_rule(model: Explainable, table: Table, locked: str | Iterable[str] = ()) -> pl.DataFrame:
    kept = locked_columns(model, locked)
    grounds = _GroundColumns(model)
    step = _CELLS_A_BLOCK // max(16, len(model.used_columns), len(model.classes)) + 1
    blocks = []
    for start in range(0, max(1, table.n_rows), step):
        block = table.take(np.arange(start, min(start + step, table.n_rows)))
        ends, values = ends_of(model, block), model.values(block, 1)
        parts = contributions(model, block, ends, values)
        named = zip(model.used_columns, parts.by_column, strict=True)
        blocks.append(
            grounds.of(block, ends, parts.tested).with_columns(
                *_change_columns(model, smallest_changes(model, block, kept)),
                pl.Series("base", parts.base),
                *(
                    pl.Series(f"contribution_{model.schema.columns[index].name}", part)
                    for index, part in named
                ),
            )
        )
    frame = pl.concat(blocks)
    return frame if model.schema.target.is_classification else frame.drop("confidence")


class _GroundColumns:
    """Words the grounds once for all rows that end alike and have the same blanks on the way."""

    def __init__(self, model: Explainable) -> None:
        self._model, self._grounds = model, grounds_of(model)
        self._known: dict[int, tuple[Any, ...]] = {}

    def of(self, table: Table, ends: Ends, tested: np.ndarray) -> pl.DataFrame:
        used, columns = self._model.used_columns, self._model.schema.columns
        keys, ends = table.block(used), self._grounds.cited(table, ends)
        irregular = np.zeros(keys.shape, bool)
        for place, index in enumerate(used):
            irregular[:, place] = is_irregular(columns[index], keys[:, place]) & tested[place]
        row, place_of = np.nonzero(irregular)
        # A row's signature is the sum of the 64-bit hashes of its ends and of its irregular cells.
        items = np.concatenate([ends.end, ~(2 * place_of + np.isnan(keys[irregular]))])
        signatures = np.zeros(table.n_rows, np.uint64)
        np.add.at(signatures, np.concatenate([ends.row, row]), _scrambled(items))
        distinct, examples, group = np.unique(signatures, return_index=True, return_inverse=True)
        first_end = np.searchsorted(ends.row, np.arange(table.n_rows + 1))
        for signature, example in zip(distinct.tolist(), examples.tolist(), strict=True):
            if signature not in self._known:
                span = slice(first_end[example], first_end[example + 1])
                odd = {used[at]: keys[example, at] for at in np.flatnonzero(irregular[example]).tolist()}
                ground = self._grounds.of(ends.end[span].tolist(), ends.share[span].tolist(), odd)
                outcome = ground.outcome
                figures = (outcome.support, outcome.confidence, *outcome.interval)
                self._known[signature] = (ground.rule, ground.text, *figures)
        rows = [self._known[signature] for signature in distinct.tolist()]
        return pl.DataFrame(rows, _GROUND_TYPES, orient="row")[group]


def _scrambled(integers: np.ndarray) -> np.ndarray:
    """SplitMix64's hash, of odd numbers because it leaves 0 as 0."""
    bits = (2 * integers.astype(np.int64) + 1).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


def _change_columns(model: Explainable, changes: Changes) -> tuple[pl.Series, pl.Series]:
    cells = pl.DataFrame({"row": changes.row, "column": changes.column, "key": changes.key})
    distinct = cells.select("column", "key").unique()
    columns = model.schema.columns
    texts = [
        f"{visible(columns[at].name)} to {key_text(columns[at], key)}" for at, key in distinct.iter_rows()
    ]
    worded = (
        cells.join(
            distinct.with_columns(text=pl.Series(texts, dtype=pl.String)),
            ["column", "key"],
            maintain_order="left",
        )
        .group_by("row", maintain_order=True)
        .agg(pl.col("text").str.join(" and "))
    )
    decisions = model.decide(changes.values)
    after = (
        pl.Series(model.schema.target.classes).gather(decisions)
        if len(model.classes)
        else pl.Series(decisions)
    )
    rows = pl.DataFrame({"row": np.arange(len(after)), "after": after, "gave_up": changes.gave_up})
    text, gave_up = pl.col("text"), pl.col("gave_up")
    change, prediction = rows.join(worded, "row", "left", maintain_order="left").select(
        change=pl.when(~gave_up)
        .then("set " + text)
        .otherwise(("set " + text + " (a smaller change may exist)").fill_null("the search was cut short")),
        prediction_if_changed=pl.when(text.is_not_null()).then("after"),
    )
    return change, prediction
