"""The page of a model that is read as tables of figures."""

from collections.abc import Callable, Iterable
from typing import Any

from glasswood.report import GENERAL_SECTIONS, general
from glasswood.report.subject import Section, Subject

Maker = Callable[[Subject], Iterable[Section]]


def model_section(lead: str, **parts: Any) -> Section:
    """`parts` are any of `sheets`, `plots`, `cautions` and a `formula`."""
    values = {"lead": lead, "sheets": [], "plots": [], "cautions": [], "formula": ""} | parts
    return Section("sheets.html", values, "model", "Model")


def sections_with(description: Maker) -> tuple[Maker, ...]:
    return tuple(description if make is general.description else make for make in GENERAL_SECTIONS)
