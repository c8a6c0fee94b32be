"""Reasons for a transformation's labels: each is explained by the member that answers for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from textwrap import indent
from typing import Any

import numpy as np
import polars as pl

from glasswood import explain as general
from glasswood.data.origin import counted
from glasswood.data.schema import Label
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.explain.ends import Explainable
from glasswood.explain.explanation import Explanation
from glasswood.explain.prose import change_lines, reason_lines
from glasswood.models.model import Model
from glasswood.models.multilabel.members import Member
from glasswood.models.multilabel.transformed import TransformedModel
from glasswood.models.outcome import rows_text
from glasswood.models.wording import label_text, listing, percent, visible

_MOST_EXPLAINED = 20


@dataclass(frozen=True)
class LabelReason:
    label: Label
    score: float
    predicted: bool
    remark: str
    """What decided the label, where its own member's score did not do so alone."""
    explanation: Any
    """The member's. None for a label that was constant in training."""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"explanation": self.explanation and self.explanation.to_dict()}


@dataclass(frozen=True, repr=False)
class LabelsExplanation:
    prediction: list[Label]
    scores: dict[Label, float]
    reasons: dict[Label, LabelReason]
    """For the predicted labels, best first, and then for the best one that is not predicted."""
    model: TransformedModel
    row: Table
    locked: tuple[str, ...]

    def of(self, label: Label) -> LabelReason:
        """The reason for any label, predicted or not."""
        return _reasons(self.model, self.row, [self.model.place_of(label)], self.locked)[0]

    def to_dict(self) -> dict[str, Any]:
        return {
            "target": self.model.schema.target.name,
            "prediction": self.prediction,
            "scores": {str(label): score for label, score in self.scores.items()},
            "reasons": [reason.to_dict() for reason in self.reasons.values()],
        }

    def __repr__(self) -> str:
        labels = listing(list(map(label_text, self.prediction)), "and") or "no label"
        lines, shown = (
            [f"{visible(self.model.schema.target.name)}: {labels}", str(self.model.thresholds)],
            set(),
        )
        for one in self.reasons.values():
            verdict = "predicted" if one.predicted else "not predicted"
            lines += ["", f"{label_text(one.label)}: {verdict} (score {percent(one.score)})"]
            own = (
                "The same classifier answers, as above."
                if id(one.explanation) in shown
                else _text(one.explanation)
            )
            lines += [indent(text, "  ") for text in (one.remark, own) if text]
            shown |= {id(one.explanation)} if one.explanation else set()
        return "\n".join(lines)


def explain(model: TransformedModel, table: Table, locked: str | Iterable[str] = ()) -> LabelsExplanation:
    kept = _checked_locks(model, locked)
    scores, chosen = model.values(table, 1), model.decisions(table, 1).indices.tolist()
    ranked, labels = model.hierarchy.ranked(scores)[0].tolist(), model.schema.target.classes
    places = [place for place in ranked if place in chosen][:_MOST_EXPLAINED]
    places += [place for place in ranked if place not in chosen][:1]
    reasons = {reason.label: reason for reason in _reasons(model, table, places, kept)}
    by_label = dict(zip(labels, scores[0].tolist(), strict=True))
    return LabelsExplanation([labels[place] for place in chosen], by_label, reasons, model, table, kept)


def reason_columns(model: TransformedModel, table: Table, locked: str | Iterable[str] = ()) -> pl.DataFrame:
    """`reason` gives each predicted label with its member's reason."""
    kept, texts = _checked_locks(model, locked), []
    for part, scores in model.batches(table):
        chosen, lines = model.sets_for(part, scores).astype(bool).toarray(), [[] for _ in range(part.n_rows)]  # type: ignore[var-annotated]
        speaker = _speakers(model, part, chosen)
        for place, (member, _, said) in enumerate(model.votes(part)):
            own = (chosen & (speaker == place))[:, member.labels]
            rows, names = np.flatnonzero(own.any(axis=1)), model.classes[list(member.labels)]
            reasons: Any = [""] * len(rows)
            answers = np.zeros(len(rows), np.intp)
            if member.model is not None and len(rows):
                judge, read = model.deciding(member), member.reading(part, said).take(rows)
                reasons = general.reason_columns(judge, read, _locks(judge, member, kept))["reason"]
                answers = judge.decisions(read)
            # A member's reason is for its own answer, and would argue against a label that this lacks.
            backed = own[rows] & member.sets[answers].astype(bool).toarray()
            for row, reason, given in zip(rows.tolist(), reasons, backed, strict=True):
                if given.any():
                    lines[row].append(f"{', '.join(map(label_text, names[given]))}: {reason or 'always'}")
                for label in np.compress(own[row] & ~given, member.labels).tolist():
                    lines[row].append(_unbacked(model, label, scores[row, label], chosen[row]))
        texts += [" | ".join(own_lines) for own_lines in lines]
    return pl.DataFrame({"reason": pl.Series(texts, dtype=pl.String)})


def _unbacked(model: TransformedModel, place: int, score: float, chosen: np.ndarray) -> str:
    why = _as_parent(model, place, chosen) or f"it scores {percent(score)}, though its classifier says no"
    return f"{label_text(model.schema.target.classes[place])}: {why}"


def _as_parent(model: TransformedModel, place: int, chosen: np.ndarray) -> str:
    """Empty for a label with no predicted label under it."""
    if not model.hierarchy.binds_labels:
        return ""
    below = np.flatnonzero(model.hierarchy.lineage[:, [place]].toarray().ravel() * chosen)
    children = [label_text(model.schema.target.classes[at]) for at in below if at != place]
    return f"it is a parent of {listing(children, 'and', 3)}" if children else ""


def _checked_locks(model: TransformedModel, locked: str | Iterable[str]) -> tuple[str, ...]:
    if not model.schema.columns:
        raise OptionError("A scikit-learn classifier gives no reasons. Wrap one of Glasswood's instead.")
    return (locked,) if isinstance(locked, str) else tuple(locked)


def _reasons(
    model: TransformedModel, row: Table, places: list[int], locked: tuple[str, ...]
) -> list[LabelReason]:
    raw = model.raw_scores(row, 1)
    scores = model.hierarchy.raised(raw)
    chosen = model.sets_for(row, scores).astype(bool).toarray()
    speakers, by_member = _speakers(model, row, chosen)[0], {}
    for at, (member, _, said) in enumerate(model.votes(row, 1)):
        if member.model is not None and at in speakers[places]:
            judge = model.deciding(member)
            by_member[at] = general.explain(judge, member.reading(row, said), _locks(judge, member, locked))
    return [
        LabelReason(
            model.schema.target.classes[place],
            float(scores[0, place]),
            bool(chosen[0, place]),
            " ".join(_remarks(model, place, model.members[speakers[place]], raw[0], chosen[0])),
            by_member.get(speakers[place]),
        )
        for place in places
    ]


def _speakers(model: TransformedModel, table: Table, chosen: np.ndarray) -> np.ndarray:
    """For each row and label, the member that argues most strongly for what was decided."""
    speakers, strongest = np.zeros(chosen.shape, np.int32), np.full(chosen.shape, -np.inf)
    for place, (member, scores, _) in enumerate(model.votes(table)):
        own = list(member.labels)
        strengths = np.where(chosen[:, own], scores, -scores)
        speakers[:, own] = np.where(strengths > strongest[:, own], place, speakers[:, own])
        strongest[:, own] = np.maximum(strengths, strongest[:, own])
    return speakers


def _locks(judge: Model, member: Member, locked: tuple[str, ...]) -> tuple[str, ...]:
    """No one can set an earlier label, so a suggested change leaves those alone."""
    if not isinstance(judge, Explainable):
        return locked
    first = len(judge.schema.columns) - len(member.sees)
    return (*locked, *(judge.schema.columns[at].name for at in judge.used_columns if at >= first))


def _remarks(
    model: TransformedModel, place: int, member: Member, raw: np.ndarray, chosen: np.ndarray
) -> Iterator[str]:
    thresholds, labels = model.thresholds, model.schema.target.classes
    if member.model is None:
        yield "It was the same in every training row."
    if model.method == "rakel":
        n_votes = sum(place in other.labels for other in model.members)
        yield f"The mean of {counted(n_votes, 'classifier')}. The surest is for {model.heading(member)}."
    if unsure := [at for at in member.sees if chosen[at] != (raw[at] > 0.5)]:
        names = listing([label_text(labels[at]) for at in unsure], "and", 3)
        yield f"It was told yes or no for {names} by a score of 50%, not by the final choice."
    is_by_threshold = not (thresholds.top_k or thresholds.whole_sets)
    if chosen[place] and is_by_threshold and raw[place] < thresholds.of(place):
        why = _as_parent(model, place, chosen) or "it is the row's best label"
        yield f"Its own score, {percent(raw[place])}, is under the threshold, but {why}."


def _text(explanation: Any) -> str:
    """A tree's reasons in short. Its full text would speak of the costs that stand for the threshold."""
    if not isinstance(explanation, Explanation):
        return "" if explanation is None else str(explanation)
    outcome, change, lines = explanation.outcome, explanation.change, list(reason_lines(explanation))
    if outcome.support and outcome.confidence is not None:
        said = {"yes": "had it", "no": "did not have it"}.get(
            outcome.prediction_text, f"had {outcome.prediction_text}"
        )
        lines.append(
            f"Of {rows_text(outcome.support)} like this in training, {percent(outcome.confidence)} {said}."
        )
    then = f"it answers {label_text(change.prediction)}" if change else ""
    return "\n".join([*lines, *change_lines(explanation, "classifier's answer", then)])
