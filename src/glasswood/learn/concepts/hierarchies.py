"""Value hierarchies that the user wrote: groups of a column's categories, and groups of groups."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import structs

from glasswood.data.categories import matcher, text_of
from glasswood.data.origin import Origin, find_name, quoted
from glasswood.data.schema import Column, Schema
from glasswood.errors import OptionError
from glasswood.learn.mappings import read_mapping
from glasswood.models.concepts.axes import Taxonomy
from glasswood.models.concepts.space import Hierarchies


def with_hierarchies(schema: Schema, source: Any) -> tuple[Schema, Hierarchies]:
    """Groups, and values that the table lacks, become further categories of their column."""
    columns, hierarchies = list(schema.columns), {}
    for name, entry in read_mapping(source, "value hierarchies", "docs/concepts.md").items():
        index = find_name(name, [column.name for column in columns], Origin())
        if not columns[index].is_unordered:
            raise OptionError(
                f"{quoted(name)} is {columns[index].kind}, so its conditions are intervals. "
                f"For a hierarchy, give --type {name}=categorical."
            )
        columns[index], hierarchies[index] = _grouped(columns[index], entry)
    return structs.replace(schema, columns=tuple(columns)), hierarchies


def _grouped(column: Column, entry: Any) -> tuple[Column, list[int]]:
    find, added = matcher(column.categories).find, dict[str, int]()

    def place(name: str) -> int:
        known = column.spellings.get(name, find(name))
        return added.setdefault(name, len(column.categories) + len(added)) if known is None else known

    parents: dict[int, int] = {}
    for group, member in _links(column, entry):
        child = place(member)
        if group is not None and parents.setdefault(child, place(group)) != place(group):
            raise OptionError(f"{quoted(member)} is in two groups of {quoted(column.name)}. Keep it in one.")
    categories = (*column.categories, *added)
    listed = [parents.get(category, -1) for category in range(len(categories))]
    if Taxonomy(listed).last < len(listed) - 1:
        raise OptionError(f"A group of {quoted(column.name)} is inside itself. Give it a name of its own.")
    return structs.replace(column, categories=categories), listed


def _links(column: Column, entry: Any) -> Iterator[tuple[str | None, str]]:
    """Each group, or None at the top, with each of its members."""
    pending: list[tuple[str | None, Any]] = [(None, entry)]
    for group, inside in pending:
        if isinstance(inside, Mapping):
            yield from ((group, text_of(name)) for name in inside)
            pending += [(text_of(name), members) for name, members in inside.items()]
        elif isinstance(inside, list | tuple):
            pending += [(group, member) for member in inside]
        elif isinstance(inside, str | int | float):
            yield group, text_of(inside)
        else:
            raise OptionError(
                f"The hierarchy of {quoted(column.name)} holds {quoted(inside)}. "
                'Write groups such as round = ["circle", "oval"].'
            )
