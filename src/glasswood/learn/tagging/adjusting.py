"""The least change of a linear scorer that fits a few more documents."""

import numpy as np
from scipy.sparse import csr_array

from glasswood.lanes import WIDTH
from glasswood.learn.tagging.linear import SMALLEST_WEIGHT, lanes, scales_of, solved
from glasswood.models.tagging.lexicon import Lexicon
from glasswood.models.tagging.rows import enlarged, matrix_of, rows_of
from glasswood.models.tagging.scorers import NO_EVIDENCE, LinearScorer

_EPOCHS = 3
_CLEAR_NO = -0.9
_CAUTION = 0.5
"""A few documents say less than a corpus about which features matter."""
_EAGERNESS = 2.0
"""A new tag has nothing to lose."""
_FREEDOM_OF_A_WEIGHT = 0.3
"""A large weight marks a feature that matters to the tag, and so is quicker to be corrected."""


def adjusted(
    scorer: LinearScorer,
    lexicon: Lexicon,
    counts: np.ndarray,
    features: csr_array,
    tags: csr_array,
    rejected: csr_array | None,
    kept: float,
) -> LinearScorer:
    """`counts` has each tag's documents so far, and `kept` is the share of the old evidence that stays.

    Biases only fade, since a batch may be lopsided.
    """
    scorer = _faded(
        LinearScorer(enlarged(scorer.weights, (len(lexicon), tags.shape[1])), scorer.biases), kept
    )
    has_tag, margins = tags.toarray() > 0, scorer.margins(features)
    signs = np.where(has_tag, 1, -1) if rejected is None else has_tag - rejected.toarray()
    is_wrong = np.where(has_tag, margins < 1, (signs < 0) & (margins > _CLEAR_NO))
    used, numbers = np.unique(features.indices, return_inverse=True)
    local = matrix_of(features.indptr, numbers, features.data, len(used))
    holders = matrix_of(features.indptr, numbers, np.ones(features.nnz, np.float32), len(used)).T
    # How common a feature is comes from all that came before: these documents may all have one tag.
    shares, changes = np.exp(1 - lexicon.rarities[used]), []
    boldness = _CAUTION + _EAGERNESS / (1 + counts) ** 2
    wrong = np.flatnonzero(is_wrong.any(axis=0))
    for start in range(0, len(wrong), WIDTH):
        block = wrong[start : start + WIDTH]
        own_signs, offsets, scales = lanes(len(signs)), lanes(len(signs)), lanes(len(used))
        own_signs[:, : len(block)], offsets[:, : len(block)] = signs[:, block], margins[:, block]
        together, with_tag = holders @ has_tag[:, block].astype(np.float32), has_tag[:, block].sum(axis=0)
        scales[:, : len(block)] = scales_of(together, shares, with_tag, 1) * boldness[block]
        scales[:, : len(block)] += _FREEDOM_OF_A_WEIGHT * np.abs(scorer.weights_at(used, block))
        change = solved(rows_of(local), own_signs, offsets, scales, _EPOCHS, 0)
        places, lane = np.nonzero(np.abs(change) >= SMALLEST_WEIGHT / 4)
        changes.append((change[places, lane], used[places], block[lane].astype(np.int32)))
    if not changes:
        return scorer
    values, *where = map(np.concatenate, zip(*changes, strict=True))
    return LinearScorer(
        scorer.weights + csr_array((values, tuple(where)), scorer.weights.shape), scorer.biases
    )


def _faded(scorer: LinearScorer, kept: float) -> LinearScorer:
    if kept == 1:
        return scorer
    weights = scorer.weights * np.float32(kept)
    weights.data[np.abs(weights.data) < SMALLEST_WEIGHT / 8] = 0
    return LinearScorer(weights, NO_EVIDENCE + (scorer.biases - NO_EVIDENCE) * np.float32(kept))
