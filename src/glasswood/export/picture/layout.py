"""Where cards go: a row for each depth, and subtrees pushed together until their outlines meet.

The report's tree.js repeats `_place_across` for the cards that folding leaves in view.
"""

from collections import defaultdict

from glasswood.export.picture.shapes import Card

GAP = 12
MARGIN = 16
_CURVE = 34
_BELOW_LABEL = 7


def arrange(cards: list[Card]) -> tuple[float, float]:
    """Place every card and edge, and return the picture's width and height."""
    return _place_across(cards), _place_down(cards)


def _place_across(cards: list[Card]) -> float:
    # An outline is a subtree's left and right extent at each depth, from the centre of its top card.
    outlines: dict[int, list[tuple[float, float]]] = {}
    offsets = [0.0] * len(cards)
    for position in reversed(range(len(cards))):
        card = cards[position]
        below: list[tuple[float, float]] = []
        shift = 0.0
        for child in card.children:
            outline = outlines.pop(child)
            shift = max((a[1] + GAP - b[0] for a, b in zip(below, outline, strict=False)), default=0.0)
            offsets[child] = shift
            below[: len(outline)] = [
                (below[depth][0] if depth < len(below) else left + shift, right + shift)
                for depth, (left, right) in enumerate(outline)
            ]
        for child in card.children:
            offsets[child] -= shift / 2
        own = (-card.face.width / 2, card.face.width / 2)
        outlines[position] = [own, *((left - shift / 2, right - shift / 2) for left, right in below)]
    cards[0].x = MARGIN - min(left for left, _ in outlines[0])
    for card, offset in zip(cards[1:], offsets[1:], strict=True):
        card.x = cards[card.parent].x + offset
    return cards[0].x + max(right for _, right in outlines[0]) + MARGIN


def _place_down(cards: list[Card]) -> float:
    rows = defaultdict(list)
    for card in cards:
        rows[card.depth].append(card)
    cards[0].y = MARGIN
    bottom = MARGIN + cards[0].face.height
    for depth in range(1, len(rows)):
        edges = [(card, card.edge) for card in rows[depth] if card.edge]
        top = bottom + _CURVE + max(edge.height for _, edge in edges) + _BELOW_LABEL
        for card, edge in edges:
            parent = cards[card.parent]
            card.y = top
            edge.start, edge.bend, edge.straight = parent.y + parent.face.height, bottom, bottom + _CURVE
            edge.label_top = top - _BELOW_LABEL - edge.height
        bottom = top + max(card.face.height for card in rows[depth])
    for card in cards:
        _share_ports(card, cards)
    return bottom + MARGIN


def _share_ports(card: Card, cards: list[Card]) -> None:
    """Ribbons leave a card side by side, so together they are as thick as the one that came in."""
    edges = [edge for child in card.children if (edge := cards[child].edge)]
    x = -sum(edge.thickness for edge in edges) / 2
    for edge in edges:
        edge.port = x + edge.thickness / 2
        x += edge.thickness
