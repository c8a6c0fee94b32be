"""The first stage: a margin for every tag from a text's features. -1 is a clear no, and 1 a clear yes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import structs
from scipy.sparse import csr_array

from glasswood.data.labels.given import entry_rows
from glasswood.data.schema import Column, Schema, Target
from glasswood.data.table import Table
from glasswood.jit import kernel
from glasswood.models.model import Size
from glasswood.models.multilabel.base import LabelModel
from glasswood.models.tagging.rows import Rows, entries, matrix_of, rows_of, value_at

NO_EVIDENCE = -1.0
"""The margin of a tag about which nothing is known."""

LOG_ODDS_A_MARGIN = 4.0

_MARGINS_A_BATCH = 250_000
_CELLS_IN_THE_HEAD = 1_000_000
_TEXTS_WORTH_A_HEAD = 200
_TEXTS_AT_ONCE = 200


def texts_a_batch(n_tags: int) -> int:
    return min(1000, max(16, _MARGINS_A_BATCH // n_tags))


@dataclass(frozen=True, eq=False)
class LinearScorer:
    weights: csr_array
    """Features by tags, with sorted indices."""
    biases: np.ndarray

    @property
    def title(self) -> str:
        return str(Size.of(self.weights.nnz, "weight"))

    def margins(self, features: csr_array) -> np.ndarray:
        result = np.tile(self.biases, (features.shape[0], 1))
        head = self._dense_head if len(result) >= _TEXTS_WORTH_A_HEAD else result[:0]
        _add_products(rows_of(features), rows_of(self.weights), head, result)
        return result

    @cached_property
    def _dense_head(self) -> np.ndarray:
        """The first features are the commonest. While their rows are well filled, whole rows add faster."""
        n_tags = len(self.biases)
        most = min(self.weights.shape[0], _CELLS_IN_THE_HEAD // n_tags)
        saved = self.weights.indptr[: most + 1] - np.arange(most + 1) * n_tags / 8
        return self.weights[: int(saved.argmax())].toarray()

    def contributions(self, features: csr_array, tags: np.ndarray) -> np.ndarray:
        """For one text, what each of its features adds to the margin of each of these tags."""
        return self.weights_at(features.indices, tags) * features.data[:, None]

    def weights_at(self, features: np.ndarray, tags: np.ndarray) -> np.ndarray:
        result = np.empty((len(features), len(tags)), np.float32)
        _look_up(rows_of(self.weights), features.astype(np.int32), tags.astype(np.int32), result)
        return result


@dataclass(frozen=True, eq=False)
class BayesScorer(LinearScorer):
    """Multinomial naive Bayes for each tag. It is linear, and sparse but for one more weight a tag."""

    absences: np.ndarray
    """What every feature adds for each tag, beside its entry in `weights`."""

    @property
    def title(self) -> str:
        return "binary relevance over naive Bayes"

    def margins(self, features: csr_array) -> np.ndarray:
        return super().margins(features) + np.outer(features.sum(axis=1), self.absences)

    def weights_at(self, features: np.ndarray, tags: np.ndarray) -> np.ndarray:
        return super().weights_at(features, tags) + self.absences[tags]


@dataclass(frozen=True, eq=False)
class ModelScorer:
    """Any model of labels, over some of the features. Its log-odds are the margins."""

    model: LabelModel
    columns: np.ndarray
    """The feature in each of the model's columns, in ascending order."""

    @property
    def title(self) -> str:
        return self.model.title[0].lower() + self.model.title[1:].replace(":", " of", 1)

    def margins(self, features: csr_array) -> np.ndarray:
        table = Table(self.model.schema, keys_of(features, self.columns), features.shape[0])
        scores = np.clip(self.model.values(table, 1), 1e-15, 1 - 1e-15)
        # The tails are drawn in, since naive Bayes is far too sure in both directions.
        return np.arcsinh(np.log(scores / (1 - scores)) / LOG_ODDS_A_MARGIN).astype(np.float32)

    def contributions(self, features: csr_array, tags: np.ndarray) -> np.ndarray:
        """How far each margin falls when one feature is taken out of the text."""
        result, used = (
            np.zeros((features.nnz, len(tags))),
            np.flatnonzero(np.isin(features.indices, self.columns)),
        )
        whole = self.margins(features)[0, tags]
        for start in range(0, len(used), _TEXTS_AT_ONCE):
            some = used[start : start + _TEXTS_AT_ONCE]
            data = np.tile(features.data[used], (len(some), 1)) * (used != some[:, None])
            starts, indices = np.arange(len(some) + 1) * len(used), np.tile(features.indices[used], len(some))
            result[some] = (
                whole - self.margins(matrix_of(starts, indices, data.ravel(), features.shape[1]))[:, tags]
            )
        return result


Scorer = LinearScorer | ModelScorer


def keys_of(features: csr_array, columns: np.ndarray) -> csr_array:
    """Some features as the keys of a table."""
    keys = features[:, columns].astype(np.float64)
    keys.sort_indices()
    return keys


def inner_schema(n_columns: int, target: Target) -> Schema:
    """That of a `ModelScorer`'s model. The tagger applies the hierarchy itself."""
    columns = tuple(Column(f"x{place}", "numeric") for place in range(n_columns))
    return Schema(columns, structs.replace(target, links=()))


def best_rows(matrix: csr_array, names: np.ndarray, most: int) -> list[list[Any]]:
    """For each column, the names of the rows with its largest positive values."""
    kept = np.flatnonzero(matrix.data > 0)
    columns = csr_array(
        (matrix.data[kept], (matrix.indices[kept], entry_rows(matrix)[kept])), matrix.shape[::-1]
    )
    return [
        names[
            columns.indices[start:stop][np.argsort(-columns.data[start:stop], kind="stable")[:most]]
        ].tolist()
        for start, stop in pairwise(columns.indptr.tolist())
    ]


@kernel
def _look_up(weights: Rows, features: np.ndarray, tags: np.ndarray, result: np.ndarray) -> None:
    for row, feature in enumerate(features):
        for column, tag in enumerate(tags):
            result[row, column] = value_at(weights, feature, tag)


@kernel
def _add_products(features: Rows, weights: Rows, head: np.ndarray, result: np.ndarray) -> None:
    for text in range(len(result)):
        own = result[text]
        for held in entries(features, text):
            feature, value = features.indices[held], features.data[held]
            if feature < len(head):
                for tag in range(len(own)):
                    own[tag] += value * head[feature, tag]
                continue
            for entry in entries(weights, feature):
                own[weights.indices[entry]] += value * weights.data[entry]
