"""Reads a grid world's text: settings, a legend and a map. docs/agents.md describes the format."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from glasswood.data.origin import Origin, quoted
from glasswood.learn.agents.chance import EITHER, FIXED, NORMAL, UNIFORM
from glasswood.learn.agents.settings import LONGEST_EPISODE

FLOOR, WALL, START = ".", "#", "S"

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?"
_SETTING = re.compile(r"(\S|[A-Za-z][\w -]*?)\s*[:=]\s*(.*)")
_WORD = re.compile(r"[^\W_]{3,}|[^\W\d_A-Z]{2}")
_LONE_WORD = re.compile(r"#+[^\W\d_]?[^\W\d_A-Z]{2,}")
_HEADER = re.compile(r"(?i)\b(?:action|reward)|\ba\s+r\s+s(?:'|\B)")
_FLOOR_CELL = re.compile(r"(?<![\da-z])\.(?![\da-z])|\.\.")
_TRAILING_COMMENT = re.compile(r"\s#.*")
_REWARDS = {
    FIXED: re.compile(f"({_NUMBER})()"),
    NORMAL: re.compile(rf"normal\(\s*({_NUMBER})\s*,\s*({_NUMBER})\s*\)"),
    UNIFORM: re.compile(rf"uniform\(\s*({_NUMBER})\s*,\s*({_NUMBER})\s*\)"),
    EITHER: re.compile(rf"({_NUMBER})\s+or\s+({_NUMBER})"),
}


class Cell(NamedTuple):
    mean: float
    noise: int = FIXED
    noise_scale: float = 0.0
    ends: bool = False


@dataclass
class GridText:
    rows: list[list[str]] = field(default_factory=list)
    legend: dict[str, Cell] = field(
        default_factory=lambda: {"G": Cell(1, ends=True), "X": Cell(-1, ends=True)}
    )
    step: Cell = field(default_factory=lambda: Cell(0.0))
    slip: float = 0.0
    gamma: float | None = None
    limit: int | None = None
    paid: str = "entering"


def is_grid(text: str) -> bool:
    """Whether the text has no log's header, and starts with a setting or soon has a row of cells."""
    lines = [line.strip() for line in text[:65_536].splitlines() if line.strip()]
    lines = [_TRAILING_COMMENT.sub("", line) for line in lines if not line.startswith(WALL)][:20] or [""]
    if any(_HEADER.search(line) for line in lines if not _SETTING.fullmatch(line)):
        return False
    starts_so = _SETTING.fullmatch(lines[0]) or not re.search(r"[a-z,;]", lines[0])
    may_be_header = re.search(r"[,;|\t]", lines[0])
    return bool(starts_so) or any(map(_FLOOR_CELL.search, lines[:1] if may_be_header else lines))


def _is_comment(text: str, symbols: set[str]) -> bool:
    """# is also a wall, so a comment needs a word that is neither a number nor a run of cells."""
    if not text.startswith(WALL) or not (len(text.split(maxsplit=1)) > 1 or _LONE_WORD.fullmatch(text)):
        return False
    return any(not (set(word) <= symbols or re.fullmatch(_NUMBER, word)) for word in _WORD.findall(text))


def _cells(line: str, symbols: set[str]) -> list[str]:
    """A comment has none."""
    before, _, after = line.rpartition(f" {WALL}")
    if before and _is_comment(WALL + after, symbols):
        line = before.strip()
    if _is_comment(line, symbols):
        return []
    cells = line.split()
    return cells if len(cells) > 1 else list(line)


def read_grid(text: str, origin: Origin) -> GridText:
    grid, drawn = GridText(), {}
    for number, line in enumerate(text.replace("−", "-").replace("\t", " ").splitlines(), 1):
        if not line.lstrip().startswith(WALL) and (setting := _SETTING.fullmatch(line.strip())):
            try:
                _set(grid, setting[1], _TRAILING_COMMENT.sub("", setting[2]).strip().casefold())
            except ValueError as error:
                raise origin.error_on(number, str(error)) from None
        else:
            drawn[number] = line.strip()
    symbols = {START, *grid.legend}
    rows = {number: row for number, line in drawn.items() if (row := _cells(line, symbols))}
    grid.rows = list(rows.values())
    if not grid.rows:
        raise origin.error(
            "There is no map. Draw one with . for floor, # for walls, S to start and G for a goal."
        )
    for number, row in rows.items():
        if problem := _problem(grid, row):
            raise origin.error_on(number, problem)
    return grid


def _problem(grid: GridText, row: list[str]) -> str | None:
    """A number on the map joins the legend, as an end with that reward."""
    if row[0].casefold() in ("step", "slip", "gamma", "limit", "paid"):
        return f"A setting needs a colon. Write {row[0]}: and then its value."
    for symbol in sorted(set(row) - {FLOOR, WALL, START, *grid.legend}):
        if not _REWARDS[FIXED].fullmatch(symbol) or len(symbol) > 30:
            if len(symbol) > 1 or symbol in ",;":
                return (
                    f"{quoted(symbol)} is not a cell. Put spaces between all cells or none, with . for floor."
                )
            return f"The cell {quoted(symbol)} has no reward. Add a line such as: {symbol}: 10 end"
        if len(symbol) == 1:
            return f"The cell {quoted(symbol)} has no reward. Write +{symbol} between spaces, or . for floor."
        grid.legend[symbol] = Cell(float(symbol), ends=True)
    if len(row) != len(grid.rows[0]):
        return (
            f"This row has {len(row):,} cells and the first has {len(grid.rows[0]):,}. Fill it with . or #."
        )
    return None


def _set(grid: GridText, name: str, value: str) -> None:
    key = name.casefold()
    if len(name) == 1 and name not in (FLOOR, WALL):
        grid.legend[name] = _cell(value)
    elif key in ("step", FLOOR):
        grid.step = _cell(value)
        if grid.step.ends:
            raise ValueError("The floor cannot end an episode. Give the ends a symbol of their own.")
    elif key in ("slip", "gamma"):
        setattr(grid, key, _number(key, value, float, 0, 1))
    elif key == "limit":
        grid.limit = _number(key, value, int, 1, LONGEST_EPISODE)
    elif key == "paid" and value in ("entering", "leaving"):
        grid.paid = value
    elif key == "paid":
        raise ValueError(f"A cell's reward is paid on entering or leaving, not {quoted(value)}.")
    else:
        raise ValueError(
            f"There is no setting {quoted(name)}. Use step, slip, gamma, limit, paid, or a cell's one symbol."
        )


def _number(name: str, text: str, kind: type, least: int, most: int) -> Any:
    if not re.fullmatch(_NUMBER if kind is float else r"\d{1,20}", text) or not least <= kind(text) <= most:
        raise ValueError(f"{name} must be a number from {least} to {most:,}, not {quoted(text)}.")
    return kind(text)


def _cell(text: str) -> Cell:
    reward = text.removesuffix("end").rstrip(" ,\t") or "0"
    for noise, pattern in _REWARDS.items():
        if len(reward) < 100 and (found := pattern.fullmatch(reward)):
            one, other = float(found[1]), float(found[2] or 0)
            mean, scale = (one, other) if noise in (FIXED, NORMAL) else ((one + other) / 2, (other - one) / 2)
            return Cell(mean, noise, abs(scale), text.endswith("end"))
    raise ValueError(
        f"{quoted(text)} is not a reward. Write 5, normal(5, 2), uniform(0, 10) or 0 or 10, "
        "and then end if the episode terminates there."
    )
