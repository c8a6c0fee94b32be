"""Several labels to a row: their measures, and which of them go together."""

from glasswood.cli.terminal import grid, heading, paragraph, say
from glasswood.evaluate.multilabel import wording
from glasswood.models.model import Model
from glasswood.models.results import Evaluation
from glasswood.models.wording import label_text

_MOST_LABELS_LISTED = 20
_MOST_LINKS_NAMED = 3


def print_measures(evaluation: Evaluation) -> None:
    say()
    grid([("measure", "model", "baseline", ""), *wording.measure_rows(evaluation)], left=(0, 3))
    say()
    grid(
        [("label", "rows", "recall", "precision", "F1"), *wording.label_rows(evaluation, _MOST_LABELS_LISTED)]
    )
    if (n_more := len(evaluation.labels) - _MOST_LABELS_LISTED) > 0:
        paragraph(f"{n_more:,} rarer labels are in --json.")


def print_label_facts(model: Model) -> None:
    if (facts := model.training.label_facts) is None:
        return
    n_labels = len(model.schema.target.classes)
    heading("Labels")
    paragraph(f"{wording.facts_sentence(facts, n_labels)} {wording.dependence_sentence(facts, n_labels)}")
    for title, sign in (("together", 1), ("apart   ", -1)):
        pairs = [
            f"{label_text(link.first)} and {label_text(link.second)} ({link.phi:+.2f})"
            for link in facts.links
            if sign * link.phi > 0
        ]
        if pairs:
            paragraph("; ".join(pairs[:_MOST_LINKS_NAMED]), title)
