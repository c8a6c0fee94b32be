"""The report of naive Bayes: its factors, as tables."""

from collections.abc import Iterator

from glasswood.models.naive_bayes.model import NaiveBayesModel
from glasswood.models.naive_bayes.wording import sheets
from glasswood.report.sheets import model_section, sections_with
from glasswood.report.subject import Section, Subject

_MOST_VALUES = 20
_MOST_ROWS = 500


def factors(subject: Subject) -> Iterator[Section]:
    model = subject.model
    assert isinstance(model, NaiveBayesModel)
    tables = [
        sheet._replace(rows=sheet.rows[:_MOST_ROWS], note=f"{sheet.note} `glasswood show` prints the rest.")
        if len(sheet.rows) > _MOST_ROWS
        else sheet
        for sheet in sheets(model, _MOST_VALUES)
    ]
    lead = f"{model.title}. A class's score is its prior times the chance of each of the row's values."
    yield model_section(lead, sheets=tables)


SECTIONS = sections_with(factors)
