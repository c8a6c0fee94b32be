"""The small network that turns a shortlisted tag's evidence into the log-odds of its being chosen."""

from typing import NamedTuple

import numpy as np

from glasswood.jit import kernel
from glasswood.models.tagging.evidence import Shortlists
from glasswood.models.tagging.lanes import WIDTH, load, positive_part, spread, store


class Ranker(NamedTuple):
    """Each array is float32. Weights on the evidence have a last row for the constant."""

    direct: np.ndarray
    hidden: np.ndarray
    """Columns of evidence by rectified units, of which there is a multiple of `WIDTH`."""
    outer: np.ndarray
    leanings: np.ndarray
    """What is added for each tag."""

    def log_odds(self, lists: Shortlists) -> np.ndarray:
        result = np.empty(lists.tags.shape, np.float32)
        evidence = lists.evidence.reshape(-1, lists.evidence.shape[-1])
        _forward(self, lists.tags.ravel(), evidence, np.empty(WIDTH, np.float32), result.ravel())
        return result


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30, dtype=np.float64)))


@kernel
def _forward(
    ranker: Ranker, tags: np.ndarray, evidence: np.ndarray, sums: np.ndarray, result: np.ndarray
) -> None:
    """A matrix product would do, but its rounding varies with the batch, and a text's scores must not."""
    n_columns, n_blocks = evidence.shape[1], len(ranker.outer) // WIDTH
    for row, tag in enumerate(tags):
        total = spread(0)
        for block in range(n_blocks):
            units = load(ranker.hidden, n_columns * n_blocks + block)
            for column in range(n_columns):
                units = units + spread(evidence[row, column]) * load(ranker.hidden, column * n_blocks + block)
            total = total + positive_part(units) * load(ranker.outer, block)
        store(sums, 0, total)
        answer = ranker.direct[n_columns] + ranker.leanings[tag]
        for column in range(n_columns):
            answer += evidence[row, column] * ranker.direct[column]
        for lane in range(WIDTH):
            answer += sums[lane]
        result[row] = answer
