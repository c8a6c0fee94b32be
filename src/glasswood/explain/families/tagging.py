"""A tagger's reasons are the words behind its suggestions. It proposes no changes, so nothing is locked."""

from dataclasses import dataclass
from typing import Any

import msgspec
import polars as pl

from glasswood.data.table import Table
from glasswood.models.tagging.model import Suggestion, TagModel
from glasswood.models.tagging.texts import texts_in
from glasswood.models.tagging.wording import suggestions_text, words_of

_LIMIT = 5


@dataclass(frozen=True)
class TagExplanation:
    suggestions: list[Suggestion]

    def __str__(self) -> str:
        return suggestions_text(self.suggestions)

    def to_dict(self) -> dict[str, Any]:
        return {"suggestions": msgspec.json.decode(msgspec.json.encode(self.suggestions))}


def explain(model: TagModel, table: Table, locked: Any) -> TagExplanation:
    return TagExplanation(model.suggest(texts_in(table), _LIMIT, reasons=True, all_chosen=True)[0])


def reason_columns(model: TagModel, table: Table, locked: Any) -> pl.DataFrame:
    reasons = [
        "; ".join(f"{one.tag}: {', '.join(words_of(one))}" for one in own if one.chosen)
        for own in model.suggest(texts_in(table), 1, reasons=True, all_chosen=True)
    ]
    return pl.DataFrame({"reason": reasons}, {"reason": pl.String})
