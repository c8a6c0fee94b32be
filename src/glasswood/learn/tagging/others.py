"""The multi-label methods that can score in place of the support vector machines, on the same features."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from glasswood.data.labels.given import distinct_sets, entry_rows
from glasswood.data.schema import Target
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.tagging.columns import associations
from glasswood.models.multilabel.base import LabelModel
from glasswood.models.tagging.rows import matrix_of
from glasswood.models.tagging.scorers import (
    LOG_ODDS_A_MARGIN,
    BayesScorer,
    ModelScorer,
    Scorer,
    inner_schema,
    keys_of,
)

MODELS = ("linear", "binary-relevance", "label-powerset", "ml-tree")

_MOST_TAGS = 2000
_BACKGROUND_TEXTS = 300
"""In naive Bayes, each tag's counts start from so many average texts, or from a share of a small corpus."""
_MOST_BACKGROUND = 0.25
_MOST_SETS = 1000
_SET_SMOOTHING = 0.01
"""A text's features have a length of 1, so a count of 1 would swamp them."""
_MOST_COLUMNS = 2000
_MOST_LEAVES = 1000


def checked_model(name: str) -> None:
    if not isinstance(name, str) or name not in MODELS:
        raise OptionError(f"A tagger has no model {name!r}. Give one of {', '.join(MODELS)}.")


def fit_other(
    name: str,
    features: csr_array,
    tags: csr_array,
    target: Target,
    seed: int,
    n_jobs: int | None,
    progress: Callable[[float], None],
) -> Scorer:
    from glasswood.learn.multilabel.wrapping import wrapped
    from glasswood.learn.options import Options, Watcher
    from glasswood.learn.registry import LEARNERS

    if tags.shape[1] > _MOST_TAGS:
        raise OptionError(
            f"{name} takes up to {_MOST_TAGS:,} tags, not {tags.shape[1]:,}. Use the linear model."
        )
    if name == "binary-relevance":
        return _naive_bayes(features, tags)
    own: dict[str, Any]
    if name == "ml-tree":
        learner, own = LEARNERS[name], {"max_leaves": min(_MOST_LEAVES, max(16, tags.shape[0] // 8))}
    else:
        supports = np.sort(np.bincount(distinct_sets(tags)[1]))
        least = 1 if len(supports) <= _MOST_SETS else min(supports[-_MOST_SETS - 1] + 1, supports[-1])
        learner, own = (
            wrapped(LEARNERS["naive-bayes"], name),
            {"alpha": _SET_SMOOTHING, "min_set": int(least)},
        )
    columns = _most_telling(features, tags)
    table = Table(inner_schema(len(columns), target), keys_of(features, columns), tags.shape[0], labels=tags)
    # The tagger fits its own threshold, so the learner is spared that.
    model = learner.fit(
        table, Options(threshold=0.5, random_state=seed, n_jobs=n_jobs, **own), Watcher(progress)
    )
    assert isinstance(model, LabelModel)
    return ModelScorer(model, columns)


def _naive_bayes(features: csr_array, tags: csr_array) -> BayesScorer:
    """Each tag's texts against the whole corpus, with a Dirichlet prior at the corpus's own frequencies.

    Wrapping the table learner would keep a count for every tag and feature. With this prior, all the features
    that never met a tag have one weight for it.
    """
    counts, totals = (features.T @ tags).tocsr(), features.sum(axis=0)
    prior, with_tag = totals * min(_MOST_BACKGROUND, _BACKGROUND_TEXTS / tags.shape[0]), tags.sum(axis=0)
    weights = np.log1p(counts.data / prior[entry_rows(counts)]) / LOG_ODDS_A_MARGIN
    absences = -np.log1p(counts.sum(axis=0) / max(prior.sum(), 1e-9)) / LOG_ODDS_A_MARGIN
    biases = np.log((with_tag + 0.5) / (tags.shape[0] + 1)) / LOG_ODDS_A_MARGIN
    sparse = matrix_of(
        counts.indptr, counts.indices, weights.astype(np.float16).astype(np.float32), tags.shape[1]
    )
    return BayesScorer(sparse.sorted_indices(), biases.astype(np.float32), absences.astype(np.float32))


def _most_telling(features: csr_array, tags: csr_array) -> np.ndarray:
    """Tags take turns, the common ones more often, to pick the feature that goes with them most."""
    merits = associations(features, tags).T.tocsr()
    owners, turns = entry_rows(merits), np.full(features.shape[1], np.inf)
    ranks = np.arange(merits.nnz) - merits.indptr[owners] + 1
    picks = merits.indices[np.lexsort((-merits.data, owners))]
    np.minimum.at(turns, picks, ranks / np.sqrt(tags.sum(axis=0)[owners]))
    return np.sort(np.argsort(turns, kind="stable")[:_MOST_COLUMNS])
