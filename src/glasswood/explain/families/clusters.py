"""Why a row is in its cluster: the rule that it meets, or the distances that decided."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.explain.columns import columns_by_rule
from glasswood.explain.explanation import explain_by_rule
from glasswood.models.clusters.anchored import AnchoredModel, DensityModel
from glasswood.models.clusters.divisive import DivisiveModel
from glasswood.models.clusters.model import OUTLIER
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import listing, percent, visible

_MOST_COLUMNS_NAMED = 3
_CELLS_A_BLOCK = 1 << 20


@dataclass(frozen=True, repr=False)
class DistanceExplanation:
    """Distances are in standard deviations, over the columns where the row is not blank."""

    prediction: int
    distance: float
    """To the cluster's centre or, for dense regions, to the nearest training row."""
    reason: str
    runner_up: int | None
    contributions: dict[str, float]
    """Largest first. They sum to the runner-up's squared distance less the cluster's."""
    rule: str | None
    """The summary tree's rule for this row, if it gives the same cluster."""
    fidelity: float | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        lines = [
            "An outlier" if self.prediction == OUTLIER else f"Cluster {self.prediction}",
            f"  {self.reason}",
        ]
        if self.fidelity is not None:
            tree = f"The summary tree, which agrees with the model on {percent(self.fidelity, 1)} of rows,"
            lines.append(
                f"  {tree} " + (f"says so too: {self.rule}." if self.rule else "differs on this one.")
            )
        return "\n".join(lines)


def explain(model: DivisiveModel | AnchoredModel, table: Table, locked: str | Iterable[str] = ()) -> Any:
    if isinstance(model, DivisiveModel):
        return explain_by_rule(model, table, locked)
    return _explanations(model, table, locked)[0]


def reason_columns(
    model: DivisiveModel | AnchoredModel, table: Table, locked: str | Iterable[str] = ()
) -> pl.DataFrame:
    if isinstance(model, DivisiveModel):
        return columns_by_rule(model, table, locked)
    types: Any = {
        "reason": pl.String,
        "distance": pl.Float64,
        "runner_up": pl.Int64,
        "summary_rule": pl.String,
    }
    step, blocks = _CELLS_A_BLOCK // max(16, model.space.width) + 1, [pl.DataFrame(schema=types)]
    for start in range(0, table.n_rows, step):
        found = _explanations(model, table.take(np.arange(start, min(table.n_rows, start + step))), locked)
        rows = [(one.reason, one.distance, one.runner_up, one.rule) for one in found]
        blocks.append(pl.DataFrame(rows, types, orient="row"))
    return pl.concat(blocks)


def _explanations(
    model: AnchoredModel, table: Table, locked: str | Iterable[str]
) -> list[DistanceExplanation]:
    if locked:
        raise OptionError(
            "Only the divisive model suggests changes, so there is nothing to lock. Leave it out."
        )
    points = model.space.points(table)
    decisions = model.assigned(points)
    grounds = (_by_density if isinstance(model, DensityModel) else _by_centres)(model, points, decisions)
    fidelity = model.summary and model.summary.fidelity
    rows = zip(
        model.classes[decisions].tolist(), grounds, _summary_rules(model, table, decisions), strict=True
    )
    return [DistanceExplanation(label, *ground, rule, fidelity) for label, ground, rule in rows]  # type: ignore[call-arg]


def _by_density(model: Any, points: np.ndarray, decisions: np.ndarray) -> Iterable[tuple]:
    for member, distance, decision in zip(*model.neighbours(points), decisions, strict=True):
        reason = f"The nearest training row, at {distance:.2f}, is "
        if member == model.n_clusters:
            reason += "in no dense region."
        else:
            side = "within" if decision == member else "beyond"
            reason += f"in cluster {member}, so this row is {side} its reach of {model.reach[member]:.2f}."
        yield float(distance), reason, None, {}


def _by_centres(model: AnchoredModel, points: np.ndarray, decisions: np.ndarray) -> Iterable[tuple]:
    def squares(centres: np.ndarray) -> np.ndarray:
        return np.nan_to_num((points - centres) ** 2)

    names, own = (
        [model.schema.columns[index].name for index in model.space.columns],
        squares(model.anchors[decisions]),
    )
    distances = np.sqrt(own.sum(axis=1)).tolist()
    if model.n_clusters == 1:
        yield from ((distance, "There is only one cluster.", None, {}) for distance in distances)
        return
    others = np.stack([squares(centre).sum(axis=1) for centre in model.anchors], axis=1)
    others[np.arange(len(points)), decisions] = np.inf
    seconds = others.argmin(axis=1)
    leads = np.add.reduceat(squares(model.anchors[seconds]) - own, model.space.starts, axis=1).tolist()
    for distance, second, farther, lead in zip(
        distances, seconds.tolist(), others.min(axis=1), leads, strict=True
    ):
        ranked = dict(sorted(zip(names, lead, strict=True), key=lambda item: -item[1]))
        chief = [visible(name) for name, part in ranked.items() if part > 0.1 * max(lead) > 0]
        reason = f"Its centre is nearest, at {distance:.2f}. Next is cluster {second}, at {farther**0.5:.2f}"
        cause = f", chiefly because of {listing(chief[:_MOST_COLUMNS_NAMED], 'and')}." if chief else "."
        yield distance, reason + cause, second, ranked


def _summary_rules(model: AnchoredModel, table: Table, decisions: np.ndarray) -> list[str | None]:
    tree = model.summary and model.summary.tree
    if not isinstance(tree, TreeModel):
        return [None] * table.n_rows
    texts = {rule.node: " and ".join(rule.condition_texts) or "every row" for rule in tree.rules()}
    ends = tree.walker.arrivals(table).node
    agrees = tree.node_decisions[ends] == decisions
    return [texts.get(node) if same else None for node, same in zip(ends.tolist(), agrees, strict=False)]
