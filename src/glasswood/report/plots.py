"""Small line charts, worked out here and printed by plot.html."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from glasswood.export.picture.distributions import round_step
from glasswood.export.picture.lettering import text_width

_TICK_SIZE = 11


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[tuple[float, str]]
    """The first and the last are the ends."""
    scale: Callable[[float], float] = float

    def share(self, value: float) -> float:
        low, high = (self.scale(self.ticks[end][0]) for end in (0, -1))
        return (self.scale(value) - low) / (high - low)


def share_axis(title: str) -> Axis:
    return Axis(title, [(quarter / 4, f"{25 * quarter}%") for quarter in range(5)])


def number_axis(
    title: str, values: Sequence[float], *, as_percent: bool = False, whole: bool = False
) -> Axis:
    """Round ticks that span the values."""
    low, high = min(values), max(values)
    step = round_step(max((high - low) / 5, abs(high) * 1e-5, whole) or 1)
    first = math.floor(low / step + 1e-9)
    ticks = [step * count for count in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]
    return Axis(title, [(tick, f"{100 * tick:.6g}%" if as_percent else _tick_text(tick)) for tick in ticks])


def doubling_axis(title: str, largest: int) -> Axis:
    doublings = max(1, math.ceil(math.log2(largest)))
    stride = math.ceil(doublings / 7)
    ticks = [2**power for power in range(0, doublings + stride, stride)]
    return Axis(title, [(tick, f"{tick:,}") for tick in ticks], math.log2)


def can_plot(values: Iterable[float]) -> bool:
    """Whether an axis can be worked out without overflow."""
    return all(value == 0 or 1e-290 < abs(value) < 1e290 for value in values)


def _tick_text(tick: float) -> str:
    for size, letter in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if 10 * size <= abs(tick) < 10_000 * size:
            return f"{tick / size:.7g}{letter}"
    return f"{tick:,.7g}"


@dataclass
class Plot:
    title: str
    caption: str
    x: Axis
    y: Axis
    key: list[tuple[str, str]] = field(default_factory=list)
    paths: list[tuple[str, str, str]] = field(default_factory=list)
    """Each has its data, class and colour."""
    dots: list[tuple[float, float, str, str]] = field(default_factory=list)
    """Each has its place, colour and description."""

    width, height, top, bottom = 360, 250, 10, 208

    @property
    def left(self) -> float:
        return 26 + max(text_width(text, _TICK_SIZE) for _, text in self.y.ticks)

    @property
    def right(self) -> float:
        return self.width - 4 - text_width(self.x.ticks[-1][1], _TICK_SIZE) / 2

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        """As many as have room for their text."""
        room = (self.right - self.left) / (len(self.x.ticks) - 1)
        widest = max(text_width(text, _TICK_SIZE) for _, text in self.x.ticks)
        return self.x.ticks[:: math.ceil((widest + 6) / room)]

    def across(self, value: float) -> float:
        return round(self.left + self.x.share(value) * (self.right - self.left), 1)

    def down(self, value: float) -> float:
        return round(self.bottom - self.y.share(value) * (self.bottom - self.top), 1)

    def line(self, points: Iterable[tuple[float, float]], style: str = "curve", colour: str = "") -> None:
        self.paths.append(
            ("M" + "L".join(f"{self.across(x)} {self.down(y)}" for x, y in points), style, colour)
        )

    def dot(self, x: float, y: float, description: str, colour: str = "") -> None:
        self.dots.append((self.across(x), self.down(y), colour, description))

    def whisker(self, x: float, low: float, high: float, colour: str = "") -> None:
        self.line([(x, low), (x, high)], "whisker", colour)
