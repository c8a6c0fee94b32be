"""Which columns of a table hold the labels, and reading them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from glasswood.data.categories import text_of
from glasswood.data.inputs import Inputs
from glasswood.data.labels import given_labels
from glasswood.data.labels.given import GivenLabels
from glasswood.data.labels.indicators import are_marks, from_indicators
from glasswood.data.labels.links import Links, checked_links
from glasswood.data.labels.tags import Separator, separators_for
from glasswood.data.origin import Origin, find_name, match_name, quoted_list
from glasswood.data.schema import Target


@dataclass(frozen=True)
class LabelColumns:
    names: tuple[str, ...]
    """A column for each label, or one that holds all of a row's."""
    separator: Separator = None
    links: Links | None = None
    """None leaves the hierarchy to the labels' names."""
    declared_by: str = ""
    """In words, where the file and not the user named them."""
    left_out: tuple[str, ...] = ()
    """Other columns that hold labels, and so are not inputs either."""

    def read(self, inputs: Inputs, origin: Origin) -> GivenLabels:
        """`inputs` are these columns alone."""
        if len(self.names) > 1 or (self.separator is None and are_marks(inputs)):
            given = from_indicators(inputs, origin)
        else:
            given = given_labels(inputs.column_at(0), origin, self.separator, self.names[0])
        return given if self.links is None else replace(given, links=checked_links(self.links, origin))


def columns_of(target: Target, names: Sequence[str], origin: Origin) -> LabelColumns:
    """Where new data holds a known target's labels. They need not have the form that they had in training."""
    present, labels = set(names), list(map(text_of, target.classes))
    in_one = target.form in ("lists", "text")
    has_one = match_name(target.name, names) is not None
    if (in_one and has_one) or (not present.issuperset(labels) and (in_one or has_one)):
        return LabelColumns((names[find_name(target.name, names, origin)],), separators_for(target))
    by_folded = {name.casefold().strip(): name for name in names}
    found = [label if label in present else by_folded.get(label.casefold().strip()) for label in labels]
    if lacking := [label for label, name in zip(labels, found, strict=True) if name is None]:
        raise origin.error(
            f"A score needs a column for each label, and the data lacks {quoted_list(lacking)}."
        )
    return LabelColumns(tuple(filter(None, found)))
