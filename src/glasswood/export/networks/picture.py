"""A network as an SVG picture: a box for each variable, with bars for its states before any evidence."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from glasswood.errors import DataError, ExportError
from glasswood.export.networks.layout import Layout, lay_out
from glasswood.export.picture.lettering import wrap
from glasswood.export.picture.markup import render
from glasswood.models.networks.graph import Edge, markov_blanket
from glasswood.models.networks.model import NetworkModel
from glasswood.models.wording import percent, visible

MOST_DRAWN = 200

_WIDTH = 168
_PADDING = 9
_LINE = 15
_MOST_BARS = 5
_BETWEEN_LAYERS = 54
_MARGIN = 12
_ARROW = 8


@dataclass(frozen=True)
class Box:
    name: str
    role: str
    """One of "target", "hidden" and "column"."""
    heading: list[str]
    bars: list[tuple[str, float, str]]
    """A state, its probability, and that in words."""

    @property
    def height(self) -> int:
        return 2 * _PADDING + _LINE * (len(self.heading) + len(self.bars))


def svg(model: NetworkModel) -> str:
    return f"{drawing(model, alone=True)}\n"


def drawing(model: NetworkModel, *, alone: bool) -> Markup:
    """A picture that stands `alone` has a background. One in a page takes the page's colours."""
    graph = model.network.graph
    if len(graph) > MOST_DRAWN:
        raise ExportError(f"A picture holds up to {MOST_DRAWN} variables, not {len(graph):,}. Export to dot.")
    boxes, layout = _boxes(model), lay_out(graph, _WIDTH)
    heights = np.zeros(max(layout.layer) + 1)
    np.maximum.at(heights, layout.layer[: len(boxes)], [box.height for box in boxes])
    bottoms = _MARGIN + np.cumsum(heights + _BETWEEN_LAYERS) - _BETWEEN_LAYERS
    tops, ports = bottoms - heights, _ports(layout)
    near = set() if model.target is None else markov_blanket(graph, model.target) | {model.target}
    edges = [
        (
            _path(layout, edge, ports, tops, bottoms, boxes[edge[0]].height),
            f"M {ports[edge, 1]:.1f} {tops[layout.layer[edge[1]]]:.1f} l -4 -{_ARROW} h 8 z",
            f"{boxes[edge[0]].name} → {boxes[edge[1]].name}",
            model.target in edge or (model.target in graph[edge[1]] and edge[0] in near),
        )
        for edge in layout.routes
    ]
    return render(
        __package__,
        "network.svg",
        alone=alone,
        title=model.title,
        boxes=[(box, layout.x[at] - _WIDTH / 2, tops[layout.layer[at]]) for at, box in enumerate(boxes)],
        edges=edges,
        width=layout.width + 2 * _MARGIN,
        height=bottoms[-1] + _MARGIN,
        box_width=_WIDTH,
        padding=_PADDING,
        line=_LINE,
        margin=_MARGIN,
    )


def _boxes(model: NetworkModel) -> list[Box]:
    try:
        priors = model.posteriors()
    except DataError:
        priors = {}  # Too dense for exact inference without evidence. The graph can still be drawn.
    boxes, hidden = [], set(model.hidden)
    for place, name in enumerate(model.network.names):
        role = "target" if place == model.target else "hidden" if name in hidden else "column"
        shares = list(priors.get(name, {}).items())
        if len(shares) > _MOST_BARS:
            likeliest = sorted(sorted(shares, key=lambda item: -item[1])[: _MOST_BARS - 1], key=shares.index)
            rest = max(0.0, 1 - sum(share for _, share in likeliest))
            shares = [*likeliest, (f"{len(shares) - len(likeliest):,} more", rest)]
        bars = [
            (wrap(visible(state), _WIDTH - 60, 11, 1)[0], share, percent(share)) for state, share in shares
        ]
        label = visible(name) + ("" if role == "column" else f" ({role})")
        boxes.append(Box(visible(name), role, wrap(label, _WIDTH - 2 * _PADDING, 13, 2, bold=True), bars))
    return boxes


def _ports(layout: Layout) -> dict[tuple[Edge, int], float]:
    """Where each edge leaves its parent (0) and meets its child (1), spread in the order that they come."""
    at_box: dict[tuple[int, int], list[tuple[float, Edge]]] = {}
    for edge, route in layout.routes.items():
        at_box.setdefault((edge[0], 0), []).append((layout.x[route[1]], edge))
        at_box.setdefault((edge[1], 1), []).append((layout.x[route[-2]], edge))
    ports = {}
    for (box, end), edges in at_box.items():
        step = min(22, (_WIDTH - 2 * _PADDING) / len(edges))
        for place, (_, edge) in enumerate(sorted(edges)):
            ports[edge, end] = layout.x[box] + step * (place - (len(edges) - 1) / 2)
    return ports


def _path(
    layout: Layout,
    edge: Edge,
    ports: dict[tuple[Edge, int], float],
    tops: np.ndarray,
    bottoms: np.ndarray,
    parent_height: int,
) -> str:
    """Straight through each layer and curved between them, so that it crosses no box."""
    first = layout.layer[edge[0]]
    across = [ports[edge, 0], *layout.x[layout.routes[edge][1:-1]], ports[edge, 1]]
    path = f"M {across[0]:.1f} {tops[first] + parent_height:.1f}"
    for layer, (start, end) in enumerate(pairwise(across), first):
        upper, lower = bottoms[layer], tops[layer + 1] - _ARROW
        middle = (upper + lower) / 2
        path += f" V {upper:.1f} C {start:.1f} {middle:.1f} {end:.1f} {middle:.1f} {end:.1f} {lower:.1f}"
    return path
