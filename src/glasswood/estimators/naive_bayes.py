"""The estimator of naive Bayes. `docs/naive-bayes.md` describes its parameters."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from glasswood.data.table import Table
from glasswood.estimators.base import Classifier
from glasswood.learn.bayes.naive.batches import expecting, table_with_texts, with_batch
from glasswood.learn.options import Options


class NaiveBayesClassifier(Classifier):
    """Naive Bayes over categories, numbers, word counts and free text, with blanks.

    >>> mail = ["win cash now", "cheap pills, win big", "lunch at noon?", "notes from the meeting"]
    >>> spam = NaiveBayesClassifier().fit(mail, ["spam", "spam", "ham", "ham"])
    >>> spam.predict(["win a prize", "meeting at noon"]).tolist()
    ['spam', 'ham']
    """

    _learner = "naive-bayes"
    _sets_identifiers_aside = False
    """One batch cannot tell an identifier from a column whose values repeat later."""
    alpha: float
    priors: Any
    class_weight: Any
    costs: Any
    ignore: Sequence[str] | None

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        priors: Any = None,
        word_counts: bool | Sequence[str] | None = None,
        class_weight: Any = None,
        costs: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add a batch, which may bring new categories, words and classes. `classes` announces some early."""
        options = Options(
            alpha=self.alpha, priors=self.priors, class_weight=self.class_weight, costs=self.costs
        )
        if hasattr(self, "model_"):
            model = with_batch(
                self.model_, X, y, options, sample_weight=sample_weight, ignore=self.ignore or ()
            )
        else:
            # These options may name classes that only `classes` has announced so far.
            first = (
                clone(self).set_params(priors=None, class_weight=None, costs=None).fit(X, y, sample_weight)
            )
            self._keep({name: value for name, value in vars(first).items() if name.endswith("_in_")})
            model = first.model_
        self.model_ = expecting(model, [] if classes is None else np.asarray(classes).tolist(), options)
        return self

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """Exact where a probability is too small for a float."""
        model = self._fitted()
        scores = model.log_scores(model.encode(X))[np.argsort(model.classes)]
        return (scores - np.logaddexp.reduce(scores, axis=0)).T

    def _training_table(self, X: Any, y: Any, **settings: Any) -> Table:
        return table_with_texts(X, y, **settings)
