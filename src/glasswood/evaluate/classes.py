"""Each class's figures, from a confusion matrix."""

from dataclasses import dataclass

import numpy as np

from glasswood.models.intervals import Z_95, share_interval
from glasswood.models.results import Evaluation


@dataclass(frozen=True)
class ClassFigures:
    """A share is None where there was nothing to divide by."""

    position: int
    support: float
    """The weight of the rows that are of this class."""
    predicted: float
    """The weight of the rows that were said to be."""
    recall: float | None
    recall_interval: tuple[float, float]
    precision: float | None
    f1: float | None


def class_figures(evaluation: Evaluation) -> list[ClassFigures]:
    """One item a class, in the order of the schema. Regression has none."""
    if not evaluation.confusion:
        return []
    confusion = np.array(evaluation.confusion)
    supports = confusion.sum(axis=1)
    predictions = confusion.sum(axis=0) + (evaluation.unseen or 0)
    rows_a_weight = _independent_rows(evaluation) / float(predictions.sum())
    totals = zip(confusion.diagonal().tolist(), supports.tolist(), predictions.tolist(), strict=True)
    return [
        ClassFigures(
            position,
            support,
            predicted,
            recall=hits / support if support else None,
            recall_interval=share_interval(hits * rows_a_weight, support * rows_a_weight),
            precision=hits / predicted if predicted else None,
            f1=2 * hits / (support + predicted) if support + predicted else None,
        )
        for position, (hits, support, predicted) in enumerate(totals)
    ]


def _independent_rows(evaluation: Evaluation) -> float:
    """The count behind the accuracy's Wilson interval, which allows for weights and groups."""
    for score in evaluation.scores:
        bound = score.low if score.value > 0.5 else score.high
        if score.metric == "accuracy" and bound != score.value and 0 < bound < 1:
            return Z_95**2 * bound * (1 - bound) / (score.value - bound) ** 2
    return evaluation.n_rows
