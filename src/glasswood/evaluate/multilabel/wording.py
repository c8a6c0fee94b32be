"""Multi-label figures in words, for the terminal and the report alike."""

from glasswood.data.origin import counted
from glasswood.models.results import Evaluation, LabelCounts, LabelFacts
from glasswood.models.wording import count_text, label_text, percent

MEASURES = {
    "micro_f1": ("Micro F1", "over all labels together, so common labels count most"),
    "micro_precision": ("Precision", "predicted labels that are right"),
    "micro_recall": ("Recall", "true labels that are found"),
    "macro_f1": ("Macro F1", "the mean over labels, so rare ones count equally"),
    "example_f1": ("Per-example F1", "the mean over rows"),
    "hierarchical_f1": ("Hierarchical F1", "micro F1 with credit for the right parents"),
    "subset_accuracy": ("Subset accuracy", "rows with every label right"),
    "hamming_loss": ("Hamming loss", "yes-or-no answers that are wrong; lower is better"),
    **{f"precision_at_{k}": (f"Precision at {k}", f"right among each row's best {k}") for k in (1, 3, 5)},
    "ndcg": ("nDCG", "how near the top the true labels rank"),
    "ranking_loss": ("Ranking loss", "true and false pairs out of order; lower is better"),
    "coverage": ("Coverage", "ranks needed to hold all true labels; lower is better"),
}

_SHARES_WITH_MORE_DIGITS = ("hamming_loss", "ranking_loss")


def measure_rows(evaluation: Evaluation) -> list[tuple[str, str, str, str]]:
    """Each measure's name, value, baseline and meaning."""
    return [
        (title, _figure(name, measure.value), _figure(name, measure.baseline), meaning)
        for name, (title, meaning) in MEASURES.items()
        if (measure := evaluation.measures.get(name))
    ]


def _figure(name: str, value: float) -> str:
    return (
        f"{value:,.2f}"
        if name == "coverage"
        else percent(value, 2 if name in _SHARES_WITH_MORE_DIGITS else 1)
    )


def label_rows(evaluation: Evaluation, most: int) -> list[tuple[str, ...]]:
    """The commonest labels, each with its rows, recall, precision and F1."""
    commonest = sorted(evaluation.labels, key=lambda counts: -counts.support)[:most]
    return [(label_text(counts.label), count_text(counts.support), *_shares(counts)) for counts in commonest]


def _shares(counts: LabelCounts) -> list[str]:
    totals = (counts.support, counts.predicted, (counts.support + counts.predicted) / 2)
    return [percent(counts.hits / total, 1) if total else "–" for total in totals]


def facts_sentence(facts: LabelFacts, n_labels: int) -> str:
    unlabelled = f", and {facts.n_unlabelled:,} of the rows have none" if facts.n_unlabelled else ""
    return (
        f"A row has {facts.cardinality:.3g} of the {counted(n_labels, 'label')} on average (density "
        f"{facts.cardinality / n_labels:.4g}), in {counted(facts.n_sets, 'distinct set')}{unlabelled}."
    )


def dependence_sentence(facts: LabelFacts, n_labels: int) -> str:
    pairs = counted(n_labels * (n_labels - 1) // 2, "pair")
    found = f"{facts.n_dependent:,}" if facts.n_dependent else "none"
    return (
        f"Of the {pairs} of labels, {found} {'is' if facts.n_dependent < 2 else 'are'} linked beyond chance."
    )
