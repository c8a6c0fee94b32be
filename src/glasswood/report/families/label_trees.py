"""The page of a multi-label tree or forest."""

from collections.abc import Iterator

from glasswood.report import checks, explorer, general, performance, settings
from glasswood.report.families import multilabel
from glasswood.report.subject import Section, Subject


def model(subject: Subject) -> Iterator[Section]:
    """A tree is drawn with its rules. A forest is described, after the tree that mimics it."""
    own = (
        (explorer.tree, explorer.rules)
        if subject.model.has_rules
        else (general.summary_tree, general.description)
    )
    return (section for make in own for section in make(subject))


SECTIONS = (
    multilabel.headline,
    model,
    multilabel.scores,
    multilabel.labels,
    performance.choices,
    checks.findings,
    multilabel.mistakes,
    settings.settings,
)
