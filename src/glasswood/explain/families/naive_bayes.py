"""One row's factors multiplied out, with each column's weight of evidence (Good, 1950)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from glasswood.data.schema import Label
from glasswood.data.table import Table
from glasswood.explain import additive
from glasswood.models.naive_bayes.factors import IMPOSSIBLE, CountFactors, WordFactors
from glasswood.models.naive_bayes.model import NaiveBayesModel
from glasswood.models.naive_bayes.wording import fraction_text, prior_text
from glasswood.models.sheets import aligned
from glasswood.models.stored.terms import number
from glasswood.models.wording import key_text, label_text, percent, visible

_MOST_CLASSES = 4
_MOST_SHOWN = 25
_WORDS_IN_A_REASON = 5


class _Factor(NamedTuple):
    """One line of the product."""

    words: str
    logarithms: np.ndarray
    texts: list[str]


@dataclass(frozen=True, repr=False)
class NaiveBayesExplanation:
    target: str
    prediction: Label
    rival: Label
    """The likeliest other class, against which the evidence is weighed."""
    probabilities: dict[Label, float]
    base: float
    """The log-odds of the priors. With `evidence`, it sums to the log-odds of the probabilities."""
    evidence: dict[str, float]
    """By column: ln(P(value | prediction) / P(value | rival)). Strongest first."""
    factors: dict[str, dict[Label, float]]
    """P(value | class) for each line, such as `Color is Red`. For a number it is a density."""
    scores: dict[Label, float]
    """The prior times the factors."""
    lines: list[str]

    def to_dict(self) -> dict[str, Any]:
        def by_name(figures: dict[Label, float]) -> dict[str, Any]:
            return {str(label): number(figure) for label, figure in figures.items()}

        return {
            "target": self.target,
            "prediction": self.prediction,
            "rival": self.rival,
            "probabilities": by_name(self.probabilities),
            "base": number(self.base),
            "evidence": {name: number(weight) for name, weight in self.evidence.items()},
            "factors": {words: by_name(own) for words, own in self.factors.items()},
            "scores": by_name(self.scores),
        }

    def __repr__(self) -> str:
        chance = percent(self.probabilities[self.prediction])
        return "\n".join(
            [f"{visible(self.target)}: {label_text(self.prediction)} (probability {chance})", "", *self.lines]
        )


def explain(model: NaiveBayesModel, table: Table, locked: Any = ()) -> NaiveBayesExplanation:
    additive.refuse_locks(locked)
    classes, chances, scores = (
        model.schema.target.classes,
        model.values(table)[0],
        model.log_scores(table)[:, 0],
    )
    chosen, rival = (int(own[0]) for own in model.contest(table))
    others = (at for at in np.argsort(-scores, kind="stable").tolist() if at not in (chosen, rival))
    shown = list(dict.fromkeys([chosen, rival, *others]))[:_MOST_CLASSES]
    parts = model.contributions(table)
    weights = zip(model.used_columns, parts.by_column[:, 0].tolist(), strict=True)
    evidence = {model.schema.columns[index].name: _weight(model, weight) for index, weight in weights}
    factors = list(_factors(model, table, shown))

    def evidence_text(logarithms: np.ndarray) -> str:
        weight = _weight(model, float(logarithms[chosen] - logarithms[rival])) if chosen != rival else 0.0
        return f"{round(weight, 3) + 0.0:+.3f}" if math.isfinite(weight) else "decisive"

    prior = _Factor(
        "prior",
        np.where(model.priors > 0, np.log(model.priors.clip(1e-300)), -np.inf),
        [prior_text(model, at) for at in shown],
    )
    lines = [
        prior,
        *_strongest(factors, chosen, rival, shown),
        _Factor("product", scores, _powers(scores, shown)),
    ]
    rows = [["", *(label_text(classes[at]) for at in shown), "evidence"]]
    rows += [[line.words, *line.texts, evidence_text(line.logarithms)] for line in lines]
    rows.append(["probability", *(percent(chances[at], 1) for at in shown), ""])
    key = (
        f"The weight of evidence is ln(the factor for {label_text(classes[chosen])} / that for "
        f"{label_text(classes[rival])}). The weights add up."
    )
    with np.errstate(over="ignore"):
        return NaiveBayesExplanation(
            target=model.schema.target.name,
            prediction=classes[chosen],
            rival=classes[rival],
            probabilities=dict(zip(classes, chances.tolist(), strict=True)),
            base=float(parts.base[0]),
            evidence=dict(sorted(evidence.items(), key=lambda item: -abs(item[1]))),
            factors={
                one.words: dict(zip(classes, np.exp(one.logarithms).tolist(), strict=True)) for one in factors
            },
            scores=dict(zip(classes, np.exp(scores).tolist(), strict=True)),
            lines=[*(f"  {line}" for line in aligned(rows)), "", key],
        )


def _weight(model: NaiveBayesModel, weight: float) -> float:
    is_decisive = not model.alpha and abs(weight) > -IMPOSSIBLE / 2
    return math.copysign(math.inf, weight) if is_decisive else weight


def _strongest(factors: list[_Factor], chosen: int, rival: int, shown: list[int]) -> list[_Factor]:
    """A short list stays in the order of the columns."""
    if len(factors) <= _MOST_SHOWN:
        return factors
    ranked = sorted(factors, key=lambda one: -abs(one.logarithms[chosen] - one.logarithms[rival]))
    kept, rest = ranked[: _MOST_SHOWN - 1], ranked[_MOST_SHOWN - 1 :]
    together = np.sum([one.logarithms for one in rest], axis=0)
    return [*kept, _Factor(f"{len(rest):,} more, together", together, _powers(together, shown))]


def _powers(logarithms: np.ndarray, shown: list[int]) -> list[str]:
    return [_power_text(float(logarithms[at])) for at in shown]


def _power_text(logarithm: float) -> str:
    """A long text's product is far below the smallest float."""
    if logarithm < IMPOSSIBLE / 2:
        return "0"
    if abs(logarithm) < 700:
        return f"{math.exp(logarithm):.4g}"
    exponent, rest = divmod(logarithm / math.log(10), 1)
    return f"{10**rest:.4g}e{exponent:+.0f}"


def _factors(model: NaiveBayesModel, table: Table, shown: list[int]) -> Iterator[_Factor]:
    columns, bells = model.schema.columns, model.bell_factors
    densities = dict(zip(bells.columns, bells.by_column(table)[:, :, 0].T, strict=True))
    categories = {factors.column: factors for factors in model.category_factors}
    indices = sorted([*densities, *categories])
    for index, key in zip(indices, table.block(indices)[0].tolist(), strict=True):
        logarithms = densities[index] if index in densities else categories[index].of(table)[:, 0]
        if index in categories and key >= 0 and categories[index].fractions.seen[int(key)]:
            texts = [fraction_text(categories[index].fractions, at, int(key)) for at in shown]
        else:
            texts = _powers(logarithms, shown)
        yield _Factor(f"{visible(columns[index].name)} is {key_text(columns[index], key)}", logarithms, texts)
    for factors in model.word_factors:
        counts = factors.occurrences(table).toarray()[0]
        source = f"{visible(columns[factors.column].name)} has " if isinstance(factors, WordFactors) else ""
        for word in np.flatnonzero(counts * factors.fractions.seen).tolist():
            times, power = (
                (f" {counts[word]:g} times", f"^{counts[word]:g}") if counts[word] != 1 else ("", "")
            )
            texts = [fraction_text(factors.fractions, at, word) for at in shown]
            yield _Factor(
                f'{source}"{visible(factors.vocabulary[word])}"{times}',
                counts[word] * factors.logarithms[:, word],
                [f"({text}){power}" for text in texts] if power else texts,
            )


def reason_columns(model: NaiveBayesModel, table: Table, locked: Any = ()) -> pl.DataFrame:
    """The general columns, whose sum is the log-odds against `rival`, and any `words` that decide most."""
    chosen, rival = model.contest(table)
    added = [pl.Series("rival", model.schema.target.classes).gather(rival)]
    if model.word_factors:
        found = [_words_for(factors, table, chosen, rival) for factors in model.word_factors]
        strongest = (
            sorted(pair for own in row for pair in own)[:_WORDS_IN_A_REASON]
            for row in zip(*found, strict=True)
        )
        added.append(pl.Series("words", [", ".join(word for _, word in row) for row in strongest], pl.String))
    return additive.reason_columns(model, table, locked).hstack(added)


def _words_for(
    factors: CountFactors, table: Table, chosen: np.ndarray, rival: np.ndarray
) -> Iterator[list[tuple[float, str]]]:
    """Each row's words that speak for its class, with minus their weight."""
    counts = factors.occurrences(table).copy()
    counts.sum_duplicates()
    for row, (start, stop) in enumerate(zip(counts.indptr[:-1], counts.indptr[1:], strict=True)):
        words = counts.indices[start:stop]
        against = counts.data[start:stop] * (
            factors.logarithms[rival[row], words] - factors.logarithms[chosen[row], words]
        )
        best = np.argsort(against, kind="stable")[:_WORDS_IN_A_REASON]
        yield [(against[at], factors.vocabulary[words[at]]) for at in best.tolist() if against[at] < 0]
