"""What needs no learning: the most popular tags, and the tags whose name is in the text."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from glasswood.data.labels.given import entry_rows, label_matrix
from glasswood.models.tagging.keys import bags_of, batches
from glasswood.models.tagging.model import TagModel
from glasswood.models.tagging.tokens import STEM, WORD

DEPTH = 5
"""How far down a ranking is measured."""


class Answers(NamedTuple):
    ranked: np.ndarray
    """Texts by `DEPTH` tags, padded with -1."""
    chosen: csr_array


def most_popular(model: TagModel, n_texts: int) -> Answers:
    """Every text gets the commonest tags: as many as a training document has on average."""
    counts = model.usage.counts
    order = np.argsort(-counts, kind="stable")
    usual = order[: max(1, round(float(counts.sum()) / max(1, model.usage.n_documents)))]
    ranked = np.pad(order, (0, DEPTH), constant_values=-1)[:DEPTH]
    rows = np.repeat(np.arange(n_texts), len(usual))
    return Answers(
        np.tile(ranked, (n_texts, 1)), label_matrix(rows, np.tile(usual, n_texts), (n_texts, len(counts)))
    )


def named_in_text(model: TagModel, prepared_texts: list[str]) -> Answers:
    """Every tag whose words are all in the text, with the popular ones first."""
    bags = (bags_of(prepared_texts[batch], 1 << WORD | 1 << STEM) for batch in batches(prepared_texts, 1000))
    chosen = vstack([model.names.mentions(model.names.parts(some)) for some in bags], format="csr")
    rows = entry_rows(chosen)
    tags = chosen.indices[np.lexsort((-model.usage.counts[chosen.indices], rows))]
    places, ranked = np.arange(chosen.nnz) - chosen.indptr[rows], np.full((len(prepared_texts), DEPTH), -1)
    ranked[rows[places < DEPTH], places[places < DEPTH]] = tags[places < DEPTH]
    return Answers(ranked, chosen)
