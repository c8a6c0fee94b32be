"""The labels that an ARFF header itself declares: MEKA's -C, or a hierarchical attribute."""

import re
from collections.abc import Sequence

from glasswood.data.formats.arff.header import Attribute
from glasswood.data.labels.choice import LabelColumns
from glasswood.data.labels.links import Links

_MEKA = re.compile(r":(?:.*?\s)?-C\s+(-?\d{1,9})")


def declared_labels(relation: str, attributes: Sequence[Attribute]) -> LabelColumns | None:
    for attribute in attributes:
        if attribute.type == "hierarchical":
            return LabelColumns(
                (attribute.name,), "@", _edges(attribute.values), "the hierarchical attribute"
            )
    found = _MEKA.search(relation)
    count = int(found[1]) if found else 0
    # Weka appends its filters to the name. After this one the first attributes are no longer the labels.
    if not 0 < abs(count) < len(attributes) or re.search(rf"Remove-R1-{count}(?!\d)", relation):
        return None
    labels = attributes[:count] if count > 0 else attributes[count:]
    return LabelColumns(tuple(one.name for one in labels), declared_by=f"MEKA's -C {count}")


def _edges(declared: Sequence[str]) -> Links | None:
    """Entries are either parent/child from `root` down, or whole paths, which show their own parents."""
    pairs = [entry.split("/") for entry in declared]
    if all(len(pair) == 2 for pair in pairs) and any(parent == "root" for parent, _ in pairs):
        return tuple((parent, child) for parent, child in pairs if parent != "root")
    return None
