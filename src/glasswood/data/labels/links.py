"""Which label lies under which: pairs of a parent's name and a child's."""

from collections.abc import Iterable

from glasswood.data.schema import Label

Links = tuple[tuple[str, str], ...]


def links_in_names(names: Iterable[Label]) -> Links:
    """Each step of each path. A name that holds :: is divided there alone, so `net::tcp/ip` has one parent.

    >>> links_in_names(["a/b/c", "net::tcp/ip", "plain"])
    (('a', 'a/b'), ('a/b', 'a/b/c'), ('net', 'net::tcp/ip'))
    """
    links = set()
    for child in names:
        mark = "::" if "::" in str(child) else "/"
        while isinstance(child, str):
            parent, _, last = child.rpartition(mark)
            if not (parent.strip(mark) and last) or (parent.rstrip(), child) in links:
                break
            links.add((parent.rstrip(), child))
            child = parent.rstrip()
    return tuple(sorted(links))
