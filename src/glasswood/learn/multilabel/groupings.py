"""Which labels each member of a transformation answers for, and which it sees."""

import heapq
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from glasswood.data.categories import matcher, text_of
from glasswood.data.origin import quoted, quoted_list
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.evaluate.multilabel.dependence import label_pairs
from glasswood.learn.options import Options
from glasswood.models.multilabel.transformed import Method

_SUBSET_SIZE = 3
_LEVEL_OF_A_LINK = 0.01
_MOST_LINKS = 2_000_000


class Grouping(NamedTuple):
    labels: tuple[int, ...]
    sees: tuple[int, ...] = ()


def groupings(method: Method, table: Table, options: Options) -> list[Grouping]:
    labels = range(len(table.schema.target.classes))
    if method == "binary-relevance":
        return [Grouping((label,)) for label in labels]
    if method == "label-powerset":
        return [Grouping(tuple(labels))]
    return _chain(table, options) if method == "chain" else _random_subsets(len(labels), options)


def _chain(table: Table, options: Options) -> list[Grouping]:
    """Read et al. (2011). Common labels come first, since those are the safest to lean on."""
    support = table.row_weights @ table.label_sets
    first = _places(options.order or (), table.schema.target.classes)
    order = list(dict.fromkeys([*first, *np.argsort(-support, kind="stable").tolist()]))
    if options.max_links is None:
        if len(order) * (len(order) - 1) > 2 * _MOST_LINKS:
            raise OptionError(
                f"A full chain of {len(order):,} labels is too large. Give max_links, such as 3."
            )
        return [Grouping((label,), tuple(order[:place])) for place, label in enumerate(order)]
    partners = _partners(table)
    order = _along_links(order, len(first), partners)
    place_of = {label: place for place, label in enumerate(order)}
    earlier = (
        [other for _, other in partners[label] if place_of[other] < place_of[label]] for label in order
    )
    return [
        Grouping((label,), tuple(seen[: options.max_links]))
        for label, seen in zip(order, earlier, strict=True)
    ]


def _places(names: Sequence[Any], labels: Sequence[Any]) -> list[int]:
    find, places = matcher(tuple(map(text_of, labels))).find, []
    for name in [names] if isinstance(names, str) else names:
        if (place := find(name)) is None:
            raise OptionError(f"The order names {quoted(name)}, but the labels are {quoted_list(labels)}.")
        places.append(place)
    return list(dict.fromkeys(places))


def _partners(table: Table) -> list[list[tuple[int, int]]]:
    """For each label, those that it depends on, strongest first, each with the link's rank among all."""
    pairs = label_pairs(table.label_sets, table.row_weights)
    is_real = pairs.exceed_chance(_LEVEL_OF_A_LINK)
    partners: list[list[tuple[int, int]]] = [[] for _ in table.schema.target.classes]
    for rank, (a, b) in enumerate(
        zip(pairs.first[is_real].tolist(), pairs.second[is_real].tolist(), strict=True)
    ):
        partners[a].append((rank, b))
        partners[b].append((rank, a))
    return partners


def _along_links(order: list[int], n_fixed: int, partners: list[list[tuple[int, int]]]) -> list[int]:
    """Next is always the label most strongly linked to one before it, as in Chow and Liu's tree."""
    waiting = [(-1 if place < n_fixed else math.inf, place, label) for place, label in enumerate(order)]
    placed: dict[int, None] = {}
    while waiting:
        if (label := heapq.heappop(waiting)[2]) not in placed:
            placed[label] = None
            for rank, other in partners[label]:
                heapq.heappush(waiting, (rank, 0, other))
    return list(placed)


def _random_subsets(n_labels: int, options: Options) -> list[Grouping]:
    """Tsoumakas, Katakis and Vlahavas (2011). The least used labels are drawn first, so all are covered."""
    size = min(options.subset_size or _SUBSET_SIZE, n_labels)
    wanted = min(options.n_subsets or 2 * n_labels, math.comb(n_labels, size))
    if wanted * size < n_labels:
        raise OptionError(
            f"{wanted:,} subsets of {size} cannot hold all {n_labels:,} labels. "
            f"Give at least {math.ceil(n_labels / size):,} subsets, or larger ones."
        )
    random, uses = np.random.default_rng(options.random_state), np.zeros(n_labels)
    subsets: dict[tuple[int, ...], None] = {}
    n_repeats = 0
    while len(subsets) < wanted:
        # Each subset that was drawn before loosens the preference, until a new one comes.
        drawn = np.sort(np.argpartition(uses + random.random(n_labels) * (1 + n_repeats), size - 1)[:size])
        if (subset := tuple(drawn.tolist())) in subsets:
            n_repeats += 1
        else:
            subsets[subset], n_repeats = None, 0
            uses[drawn] += 1
    return [Grouping(subset) for subset in subsets]
