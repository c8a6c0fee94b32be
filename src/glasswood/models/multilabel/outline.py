"""The hierarchy of labels, laid out to be read."""

from glasswood.data.categories import text_of
from glasswood.data.schema import Target


def hierarchy_outline(target: Target, most_lines: int) -> list[tuple[int, str, int | None]]:
    """Each name under its parent: its depth, the name, and its position if it is a label."""
    children: dict[str, list[str]] = {}
    for parent, child in target.links:
        children.setdefault(parent, []).append(child)
    place_of = {text_of(label): place for place, label in enumerate(target.classes)}
    roots = sorted(children.keys() - {child for _, child in target.links})
    pending, lines = [(0, root) for root in reversed(roots)], list[tuple[int, str, int | None]]()
    while pending and len(lines) < most_lines:
        depth, name = pending.pop()
        lines.append((depth, name, place_of.get(name)))
        pending += [(depth + 1, child) for child in reversed(children.get(name, []))]
    return lines
