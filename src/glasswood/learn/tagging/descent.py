"""Dual coordinate descent for sixteen support vector machines at once (Hsieh and others, 2008).

Each lane minimises ½ Σ w²/scale + cost Σ max(0, 1 - sign × (offset + w·x))². A sign of 0 leaves a document
out of that lane. A feature's scale says how freely its weight may move.
"""

import numpy as np

from glasswood.jit import Int, inlined, kernel
from glasswood.lanes import WIDTH, any_above, load, positive_part, prefetch, spread, store
from glasswood.models.tagging.rows import Rows, entries

_SMALLEST_STEP = 0.01
_SAFE_MARGIN = 1.05


@inlined
def _fetch(rows: Rows, row: Int) -> None:
    """Rows come in no order that the processor could foresee."""
    for entry in range(rows.indptr[row], rows.indptr[row + 1], WIDTH):
        prefetch(rows.indices, entry)
        prefetch(rows.data, entry)


@kernel
def count_positives(
    rows: Rows,
    documents: np.ndarray,
    signs: np.ndarray,
    local: np.ndarray,
    features: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Number the features of the documents that have some lane's tag, from 1, and count them by lane."""
    size = 1
    for place, document in enumerate(documents):
        has_tag = positive_part(load(signs, place))
        if not any_above(has_tag, spread(0)):
            continue
        for entry in entries(rows, document):
            feature = rows.indices[entry]
            if not local[feature]:
                local[feature], features[size] = size, feature
                store(counts, size, spread(0))
                size += 1
            store(counts, local[feature], load(counts, local[feature]) + has_tag)
    return size


@kernel
def gather(rows: Rows, documents: np.ndarray, local: np.ndarray, kept: Rows) -> None:
    """Copy the documents' entries for the features that `local` numbers, after a 1 for the bias."""
    size = np.uint64(0)
    kept.indptr[0] = 0
    for place, document in enumerate(documents):
        _fetch(rows, documents[min(place + 2, len(documents) - 1)])
        kept.indices[size], kept.data[size] = 0, 1
        size += np.uint64(1)
        for entry in entries(rows, document):
            number = local[rows.indices[entry]]
            kept.indices[size], kept.data[size] = number, rows.data[entry]
            size += np.uint64(number != 0)
        kept.indptr[place + 1] = size


@kernel
def descend(
    rows: Rows,
    signs: np.ndarray,
    offsets: np.ndarray,
    scales: np.ndarray,
    cost: float,
    epochs: int,
    order: np.ndarray,
    duals: np.ndarray,
    curvatures: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Fill `weights`. They and `duals` start at 0, and `order` holds every row and is used up."""
    ridge, zero = spread(0.5 / cost), spread(0)
    n_active, state = len(order), np.uint64(1)
    for epoch in range(epochs):
        n_kept = 0
        for place in range(n_active):
            row, coming = order[place], order[min(place + 2, n_active - 1)]
            for by_row in (signs, offsets, duals, curvatures):
                prefetch(by_row, coming * WIDTH)
            _fetch(rows, coming)
            margin = load(offsets, row)
            if epoch:
                for entry in entries(rows, row):
                    margin = margin + spread(rows.data[entry]) * load(weights, rows.indices[entry])
            else:
                curvature = ridge
                for entry in entries(rows, row):
                    feature, value = rows.indices[entry], rows.data[entry]
                    margin = margin + spread(value) * load(weights, feature)
                    curvature = curvature + spread(value * value) * load(scales, feature)
                store(curvatures, row, curvature)
            sign, dual = load(signs, row), load(duals, row)
            slack = sign * (sign - margin) - dual * ridge
            change = positive_part(dual + slack / load(curvatures, row)) - dual
            moved = change * load(curvatures, row)
            if any_above(moved * moved, spread(_SMALLEST_STEP**2)):
                store(duals, row, dual + change)
                step = change * sign
                for entry in entries(rows, row):
                    feature = rows.indices[entry]
                    added = spread(rows.data[entry]) * step * load(scales, feature)
                    store(weights, feature, load(weights, feature) + added)
            elif epoch and not any_above(
                dual + positive_part(slack + sign * sign * spread(_SAFE_MARGIN - 1)), zero
            ):
                continue
            # Kept rows are shuffled as they are put back.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = ((state >> np.uint64(32)) * np.uint64(n_kept + 1)) >> np.uint64(32)
            order[n_kept] = order[other]
            order[other] = row
            n_kept += 1
        n_active = n_kept
