"""Each label's score as a sum over the columns, for the multi-label tree and forest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.cells import cell_len

from glasswood.data.schema import Label
from glasswood.models.model import Model
from glasswood.models.wording import label_text, visible

_LABELS_SHOWN = 5
_COLUMNS_SHOWN = 12


@dataclass(frozen=True)
class LabelParts:
    base: float
    """The label's score for all rows."""
    contributions: dict[str, float]
    """By column, largest first. With `base` they sum to the row's score."""

    @property
    def score(self) -> float:
        return self.base + sum(self.contributions.values())


def explained_labels(model: Any, scores: np.ndarray) -> np.ndarray:
    """The positions of one row's predicted labels, best first; or of its best label, if it gets none."""
    ranked = model.hierarchy.ranked(scores)[0]
    chosen = ranked[model.decide(scores)[0, ranked]]
    return chosen if len(chosen) else ranked[:1]


def parts_by_label(
    model: Model, labels: np.ndarray, base: np.ndarray, by_column: np.ndarray
) -> dict[Label, LabelParts]:
    """`by_column` is the used columns by `labels`."""
    names = [model.schema.columns[index].name for index in model.used_columns]
    parts = {}
    for label, start, moves in zip(labels.tolist(), base.tolist(), by_column.T, strict=True):
        order = np.argsort(-np.abs(moves), kind="stable")[: np.count_nonzero(moves)].tolist()
        parts[model.schema.target.classes[label]] = LabelParts(
            start, {names[at]: float(moves[at]) for at in order}
        )
    return parts


def parts_as_data(parts: Mapping[Label, LabelParts]) -> dict[str, Any]:
    return {
        str(label): {"base": own.base, "contributions": own.contributions} for label, own in parts.items()
    }


def parts_lines(parts: Mapping[Label, LabelParts], cells: Mapping[str, str] | None = None) -> Iterator[str]:
    """A table of columns by labels. `cells` has the row's values, to stand beside the columns' names."""
    labels = list(parts)[:_LABELS_SHOWN]
    shown = [parts[label] for label in labels]
    sizes: dict[str, float] = {}
    for own in shown:
        for name, move in own.contributions.items():
            sizes[name] = max(abs(move), sizes.get(name, 0.0))
    if not sizes:
        return
    names = sorted(sizes, key=lambda name: -sizes[name])
    groups = [
        (f"{visible(name)} is {cells[name]}" if cells else visible(name), [name])
        for name in names[:_COLUMNS_SHOWN]
    ]
    if rest := names[_COLUMNS_SHOWN:]:
        groups.append((f"{len(rest):,} more, together", rest))
    rows = [["", *map(label_text, labels)], ["all rows", *(f"{own.base:.3f}" for own in shown)]]
    for title, members in groups:
        moves = (sum(own.contributions.get(name, 0.0) for name in members) for own in shown)
        rows.append([title, *(f"{move:+z.3f}" for move in moves)])
    rows.append(["this row", *(f"{own.score:z.3f}" for own in shown)])
    yield "Contributions to the scores" + (
        f" of the best {len(labels)} labels" if len(labels) < len(parts) else ""
    )
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        yield "  " + "   ".join(gaps[at] + cell if at else cell + gaps[at] for at, cell in enumerate(row))
