"""How well the model does, and why it has this size and these columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from glasswood.evaluate import wording
from glasswood.evaluate.classes import class_figures
from glasswood.models.results import Evaluation
from glasswood.models.wording import count_text, label_text, percent, rough_number, visible
from glasswood.report.curves import class_plots, residual_plots, size_plots
from glasswood.report.subject import Section, Subject

MAX_CONFUSED = 30
"""With more classes, the commonest confusions are listed in place of the matrix."""
_MOST_LISTED = 15
_MOST_CLASS_ROWS = 100


def scores(subject: Subject) -> Iterator[Section]:
    for place, result in enumerate(subject.results):
        evaluation = result.evaluation
        sentences = [wording.score_sentence(subject.model, score) for score in evaluation.scores]
        if evaluation.mae is not None:
            fit = "" if evaluation.r2 is None else f", and R² is {evaluation.r2:.3f}"
            sentences.append(f"The mean absolute error is {rough_number(evaluation.mae)}{fit}.")
        values = {
            "method": wording.method_text(evaluation),
            "held_out": result.held_out,
            "sentences": sentences,
            "cautions": result.cautions,
            "plots": [*class_plots(subject, evaluation), *residual_plots(evaluation)],
            **_class_tables(subject, evaluation),
        }
        yield Section(
            "scores.html", values, f"scores-{place + 1}", "On the given data" if place else "Performance"
        )


def _class_tables(subject: Subject, evaluation: Evaluation) -> dict[str, Any]:
    names = list(map(label_text, subject.model.schema.target.classes))
    commonest = sorted(class_figures(evaluation), key=lambda figures: -figures.support)[:_MOST_CLASS_ROWS]
    classes = [
        (
            subject.palette.classes[figures.position],
            names[figures.position],
            count_text(figures.support),
            *(
                "–" if share is None else percent(share)
                for share in (figures.recall, figures.precision, figures.f1)
            ),
        )
        for figures in sorted(commonest, key=lambda figures: figures.position)
    ]
    matrix, confusions = [], []
    if len(names) <= MAX_CONFUSED:
        rows = [*zip(names, evaluation.confusion, strict=False)]
        rows += [("(never seen)", evaluation.unseen)] * bool(evaluation.unseen)
        matrix = [(name, [(count_text(n), n / (sum(row) or 1)) for n in row]) for name, row in rows]
    elif evaluation.confusion:
        wrong = np.array(evaluation.confusion) * (1 - np.eye(len(names)))
        cells = (
            divmod(cell, len(names)) for cell in np.argsort(-wrong, None, "stable")[:_MOST_LISTED].tolist()
        )
        confusions = [(names[i], names[j], count_text(wrong[i, j])) for i, j in cells if wrong[i, j]]
    return {"names": names, "classes": classes, "matrix": matrix, "confusions": confusions}


def choices(subject: Subject) -> Iterator[Section]:
    """Importances, the curve that chose the size, and stability."""
    model = subject.model
    if (shares := model.importances) is None:
        return
    ranked = sorted(model.used_columns, key=lambda column: -shares[column])
    importances = [
        (
            visible(model.schema.columns[column].name),
            percent(shares[column]),
            shares[column] / (shares.max() or 1),
        )
        for column in ranked[:_MOST_LISTED]
    ]
    stability = model.training.stability
    values = {
        "importances": importances,
        "n_more": len(ranked) - len(importances),
        "plots": list(size_plots(model.training.size_curve, model.size.number)),
        "stability": stability
        and wording.stability_sentence(stability, model.schema.target.is_classification),
    }
    if importances or values["plots"]:
        yield Section("choices.html", values, "columns", "What matters")
