"""A corpus as matrices, and the lexicon that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from glasswood.models.tagging.keys import KeyIndex, bags_of, batches
from glasswood.models.tagging.lexicon import Lexicon, group_bits, groups_of
from glasswood.models.tagging.names import Names
from glasswood.models.tagging.rows import found_rows
from glasswood.models.tagging.tokens import GRAM, PAIR

MOST_FEATURES = 1_000_000

_TEXTS_A_BATCH = 2000


@dataclass(frozen=True)
class Documents:
    features: csr_array
    parts: csr_array
    """The parts of tags' names that each holds."""
    mentions: csr_array
    tags: csr_array

    def __len__(self) -> int:
        return self.tags.shape[0]

    def take(self, rows: np.ndarray | slice) -> "Documents":
        return Documents(self.features[rows], self.parts[rows], self.mentions[rows], self.tags[rows])


def rarities_of(frequencies: np.ndarray, n_documents: float) -> np.ndarray:
    return (1 + np.log((1 + n_documents) / (1 + frequencies))).astype(np.float16).astype(np.float32)


def is_worth_keeping(keys: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """A pair or a run of letters that one document holds says nothing that its words do not."""
    return (frequencies > 1) | ~np.isin(groups_of(keys), (PAIR, GRAM))


def read(
    texts: Sequence[str], tags: csr_array, names: Names, lengths: tuple[float, ...]
) -> tuple[Lexicon, Documents]:
    index, counted, parts = KeyIndex(), [], []
    for batch in batches(texts, _TEXTS_A_BATCH):
        bags = bags_of(texts[batch], group_bits(lengths))
        counted.append((bags.indptr, index.add(bags.keys), bags.counts))
        parts.append(names.parts(bags))
    frequencies = np.zeros(len(index.keys), np.int32)
    for _, numbers, _ in counted:
        np.add.at(frequencies, numbers, np.int32(1))
    kept = np.flatnonzero(is_worth_keeping(index.keys, frequencies))
    # The commonest come first, so that their weights lie together in the cache.
    kept = kept[np.argsort(-frequencies[kept], kind="stable")[:MOST_FEATURES]]
    keys, renumbered = index.keys[kept], np.full(len(frequencies), -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    lexicon = Lexicon(KeyIndex(keys), groups_of(keys), rarities_of(frequencies[kept], len(texts)), lengths)
    features = [
        lexicon.weighed(found_rows(indptr, renumbered[numbers], counts.astype(np.float32), len(kept)))
        for indptr, numbers, counts in counted
    ]
    stacked = (vstack(pieces, format="csr") for pieces in (features, parts, list(map(names.mentions, parts))))
    return lexicon, Documents(*stacked, tags)
