"""Features are hashes. The few that are some tag's top words get their spelling back from the texts."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from glasswood.models.tagging.keys import batches
from glasswood.models.tagging.lexicon import Lexicon
from glasswood.models.tagging.scorers import Scorer
from glasswood.models.tagging.spans import Reading
from glasswood.models.tagging.tokens import WORD

TOP_WORDS = 8


def top_word_spellings(
    scorer: Scorer, lexicon: Lexicon, texts: Sequence[str], features: csr_array
) -> dict[int, str]:
    """A word that only one document holds may be private, and is never spelled out."""
    is_shared = np.bincount(features.indices, minlength=len(lexicon)) > 1
    best = scorer.best_features(np.flatnonzero(is_shared & (lexicon.groups == WORD)), TOP_WORDS)
    return spellings_of(np.array([one for own in best for one in own], np.intp), lexicon, texts, features)


def spellings_of(
    wanted: np.ndarray, lexicon: Lexicon, texts: Sequence[str], features: csr_array
) -> dict[int, str]:
    # One more place, for the -1 of a word that is no feature.
    is_wanted, spellings = np.zeros(len(lexicon) + 1, bool), {}
    is_wanted[wanted] = True
    entries = np.flatnonzero(is_wanted[features.indices])
    holders = np.full(len(lexicon), features.nnz)
    np.minimum.at(holders, features.indices[entries], entries)
    sample = [texts[row] for row in np.unique(np.searchsorted(features.indptr, holders[wanted], "right") - 1)]
    for batch in batches(sample, len(sample)):
        reading = Reading("\n".join(sample[batch]), 1 << WORD)
        numbers = lexicon.index.find(reading.found.keys)
        places = np.flatnonzero(is_wanted[numbers])
        for place in places[np.unique(numbers[places], return_index=True)[1]].tolist():
            spelling = reading.spelling(reading.found.first[place], reading.found.last[place])
            spellings[int(numbers[place])] = spelling.lower()
        is_wanted[numbers[places]] = False
    return spellings
