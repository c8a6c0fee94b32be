"""Features are hashes. The few that are some tag's top words get their spelling back from the texts."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from glasswood.learn.tagging.columns import associations, column_counts, last_holders
from glasswood.learn.tagging.documents import Documents
from glasswood.models.tagging.keys import batches
from glasswood.models.tagging.lexicon import Lexicon
from glasswood.models.tagging.scorers import LinearScorer, Scorer, best_rows
from glasswood.models.tagging.spans import Reading
from glasswood.models.tagging.tokens import WORD

_TOP_WORDS = 8


def top_word_spellings(
    scorer: Scorer, lexicon: Lexicon, texts: Sequence[str], documents: Documents
) -> dict[int, str]:
    """A word that only one document holds may be private, and is never spelled out."""
    features = documents.features
    words = np.flatnonzero((column_counts(features) > 1) & (lexicon.groups == WORD))
    merits = (
        scorer.weights[words]
        if type(scorer) is LinearScorer
        else associations(features[:, words], documents.tags)
    )
    wanted = [word for own in best_rows(merits, words, _TOP_WORDS) for word in own]
    return spellings_of(np.array(wanted, np.intp), lexicon, texts, features)


def spellings_of(
    wanted: np.ndarray, lexicon: Lexicon, texts: Sequence[str], features: csr_array
) -> dict[int, str]:
    # One more place, for the -1 of a word that is no feature.
    is_wanted, spellings = np.zeros(len(lexicon) + 1, bool), {}
    is_wanted[wanted] = True
    sample = [texts[row] for row in np.unique(last_holders(features)[wanted])]
    for batch in batches(sample, len(sample)):
        reading = Reading("\n".join(sample[batch]), 1 << WORD)
        numbers = lexicon.index.find(reading.found.keys)
        places = np.flatnonzero(is_wanted[numbers])
        for place in places[np.unique(numbers[places], return_index=True)[1]].tolist():
            spelling = reading.spelling(reading.found.first[place], reading.found.last[place])
            spellings[int(numbers[place])] = spelling.lower()
        is_wanted[numbers[places]] = False
    return spellings
