"""A hierarchy of labels that the user gives: a file, pairs or a mapping."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from glasswood.data.categories import matcher, text_of
from glasswood.data.labels.links import Links, checked_links, links_in_names
from glasswood.data.origin import Origin, quoted_list
from glasswood.data.schema import Label
from glasswood.data.table import Table
from glasswood.errors import OptionError


def with_hierarchy(table: Table, hierarchy: Any) -> Table:
    """The table with its labels under this hierarchy. None keeps what the data itself showed."""
    if hierarchy is None:
        return table
    target = table.schema.target
    if not target.is_multilabel:
        raise OptionError("A hierarchy orders labels, but this target has one value to a row. Leave it out.")
    target = structs.replace(target, links=links_of(hierarchy, target.classes))
    return replace(table, schema=structs.replace(table.schema, target=target))


def links_of(hierarchy: Any, labels: Sequence[Label]) -> Links:
    """From "names", "none", a path, pairs of a parent and a child, or a mapping from parent to children."""
    if hierarchy is False or (isinstance(hierarchy, str) and hierarchy in ("names", "none")):
        return links_in_names(labels) if hierarchy == "names" else ()
    is_file = isinstance(hierarchy, str | os.PathLike)
    origin = Origin(os.fspath(hierarchy) if is_file else None)
    pairs = _pairs_in_file(hierarchy, origin) if is_file else _pairs_in_memory(hierarchy)
    names = tuple(map(text_of, labels))
    find = matcher(names).find
    spelled = {name: text_of(name).strip() for pair in pairs for name in pair}
    found = {name: names[place] for name in spelled if (place := find(name)) is not None}
    if not found:
        raise origin.error(
            f"The hierarchy names none of the labels, which are {quoted_list(labels)}. Check its spelling."
        )
    spelled |= found
    return checked_links(((spelled[parent], spelled[child]) for parent, child in pairs), origin)


def _pairs_in_memory(hierarchy: Any) -> list[Any]:
    if isinstance(hierarchy, Mapping):
        return [
            (parent, child)
            for parent, children in hierarchy.items()
            for child in ([children] if isinstance(children, str | int) else children)
        ]
    pairs = list(hierarchy) if hasattr(hierarchy, "__iter__") else [None]
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise OptionError(
            'The hierarchy is "names", "none", a path, pairs of a parent and a child, '
            "or a mapping from each parent to its children."
        )
    return pairs


def _pairs_in_file(path: str | os.PathLike[str], origin: Origin) -> Sequence[Any]:
    from glasswood.data.formats.mulan import read_label_list
    from glasswood.data.read import ReadOptions, read_source

    if os.fspath(path).lower().endswith(".xml"):
        return read_label_list(path)[1]
    frame = read_source(path, ReadOptions(header_line=0)).frame
    rows: Sequence[Any] = (
        frame.rows() if frame.width > 1 else [str(line).split() for (line,) in frame.drop_nulls().rows()]
    )
    if not rows or any(len(row) != 2 for row in rows):
        raise origin.error("Each line of a hierarchy holds two names: a parent, then its child.")
    for heading, rest in ((frame.columns, rows), (rows[0], rows[1:])):
        words = [str(word).strip().lower() for word in heading]
        if "parent" in words:
            rows = rest if words[0] == "parent" else [row[::-1] for row in rest]
            break
    # A root may be listed with no parent.
    return [row for row in rows if None not in row]
