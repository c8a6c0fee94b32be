"""A summary tree's fidelity, in words."""

from glasswood.data.origin import counted
from glasswood.models.model import Summary
from glasswood.models.wording import percent


def fidelity_sentence(summary: Summary) -> str:
    share, task = percent(max(0.0, summary.fidelity), 1), summary.tree.schema.target.task
    claim = {
        "classification": f"makes the same decision as the model for {share} of rows",
        "regression": f"accounts for {share} of the variance in the model's predictions",
    }.get(task, f"agrees with the model's labels at a micro F1 of {share}")
    return (
        f"This tree {claim}, cross-validated on {counted(summary.n_rows, 'row')}. "
        "Its figures count the model's answers, not the true ones."
    )
