"""Data warnings, and notes on how the data was read."""

import re
from collections.abc import Iterator

from glasswood.data.numbers import BLANK_WORDS
from glasswood.data.origin import listed, quoted
from glasswood.models.model import Model
from glasswood.models.wording import visible
from glasswood.report.subject import Section, Subject

_TITLES = {
    "identifier": "Identifier",
    "free-text": "Free text",
    "leak": "Possible leak",
    "conflict": "Conflicting rows",
    "mislabelled": "Likely mislabelled",
    "rare-class": "Rare class",
}
_MOST_NOTES = 100
_WITHHELD = "[…]"
_QUOTE = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
# A number that is not followed by what it counts is a cell's value, or the place of one.
_QUOTE_OR_VALUE = re.compile(rf"({_QUOTE})|(?<![\w.,])-?\d(?:[\d.,e+-]*\d)?(?![\w%]| [a-z]+s\b| cell|[.,]\d)")


def findings(subject: Subject) -> Iterator[Section]:
    training = subject.model.training
    warnings = [
        {
            "title": _TITLES.get(finding.kind, finding.kind),
            "serious": finding.kind == "leak",
            "message": visible(finding.message),
            "rows": listed((str(row + 1) for row in finding.rows), len(finding.rows)) * subject.include_rows,
        }
        for finding in training.findings
    ]
    names = _names(subject.model)
    notes = [
        note if subject.include_rows else _without_cells(note, names) for note in training.notes[:_MOST_NOTES]
    ]
    values = {
        "warnings": warnings,
        "notes": list(map(visible, notes)),
        "n_more": len(training.notes) - len(notes),
        "withheld": _WITHHELD if notes != list(training.notes[:_MOST_NOTES]) else "",
    }
    yield Section("checks.html", values, "data", "Data warnings")


def _names(model: Model) -> set[str]:
    """What a note may quote without telling of any one row."""
    schema, training = model.schema, model.training
    columns = [column.name for column in schema.columns] + [schema.target.name, *training.roles.values()]
    columns += [name for finding in training.findings for name in finding.columns]
    return set(map(quoted, [*columns, *schema.target.classes]))


def _without_cells(note: str, names: set[str]) -> str:
    """Notes quote the cells that they are about. Those go, and after one so does any bare number."""
    quotes_a_cell = False

    def masked(found: re.Match[str]) -> str:
        nonlocal quotes_a_cell
        if not found[1]:
            return _WITHHELD if quotes_a_cell else found[0]
        if found[1] in names or found[1][1:-1].strip().lower() in BLANK_WORDS:
            return found[1]
        quotes_a_cell = True
        return _WITHHELD

    return _QUOTE_OR_VALUE.sub(masked, note)
