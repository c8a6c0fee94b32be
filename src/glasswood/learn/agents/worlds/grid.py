"""A grid world's transitions."""

import numpy as np

from glasswood.data.origin import Origin
from glasswood.learn.agents.transitions import Transitions, transitions_of
from glasswood.learn.agents.worlds.grid_text import FLOOR, START, WALL, Cell, GridText, read_grid
from glasswood.learn.agents.worlds.world import World, check_size, counting_space
from glasswood.models.agents.records import Environment

_HEADINGS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
_BYTES_A_PAIR = 128
_ENDLESS = "No cell ends an episode. If one should, write end after its reward, as in G: 10 end."


def grid_world(text: str, name: str) -> World:
    origin = Origin(name)
    grid = read_grid(text, origin)
    height, width = len(grid.rows), len(grid.rows[0])
    check_size(height * width, len(_HEADINGS), "Use a smaller grid.", _BYTES_A_PAIR)
    legend = {FLOOR: grid.step, START: grid.step, WALL: Cell(0.0, ends=True)} | grid.legend
    position = {symbol: at for at, symbol in enumerate(legend)}
    kinds = np.array([position[symbol] for row in grid.rows for symbol in row])
    cells = [np.array(part)[kinds] for part in zip(*legend.values(), strict=True)]
    is_open = ~cells[-1]
    starts = is_open & (kinds == position[START]) if position[START] in kinds else is_open
    if not starts.any():
        raise origin.error("There is no cell to start in. Mark one with S.")

    signs = {s: s if len(s) == 1 else "+" if cell.mean >= 0 else "−" for s, cell in legend.items()}
    record = Environment(
        name,
        "grid",
        grid.limit or min(100_000, max(200, 20 * int(is_open.sum()))),
        grid=text,
        layout=tuple("".join(map(signs.__getitem__, row)) for row in grid.rows),
        closed="".join(dict.fromkeys(signs[symbol] for symbol, cell in legend.items() if cell.ends)),
    )
    transitions = _transitions(grid, kinds == position[WALL], *cells).starting(starts)
    space = counting_space(row=height, column=width)
    notes = () if (cells[-1] & (kinds != position[WALL])).any() else (_ENDLESS,)
    return World(record, space, tuple(_HEADINGS), transitions, gamma=grid.gamma, notes=notes)


def _transitions(grid: GridText, is_wall: np.ndarray, *cells: np.ndarray) -> Transitions:
    mean, noise, noise_scale, is_end = cells
    shape, states = (len(grid.rows), len(grid.rows[0])), np.arange(len(mean), dtype=np.int32)
    row, column = np.divmod(states, shape[1])
    targets = np.stack(
        [
            np.ravel_multi_index((row + down, column + right), shape, "clip")
            for down, right in _HEADINGS.values()
        ],
        axis=1,
    ).astype(np.int32)
    targets = np.where(is_wall[targets] | is_end[:, None], states[:, None], targets)

    chances = {0: 1 - grid.slip, 1: grid.slip / 2, -1: grid.slip / 2}
    turns = [turn for turn, chance in chances.items() if chance]
    arrival = targets[:, (np.arange(len(_HEADINGS))[:, None] + turns) % len(_HEADINGS)].ravel()
    pair = np.repeat(np.arange(targets.size, dtype=np.int32), len(turns))
    probability = np.tile([chances[turn] for turn in turns], targets.size)
    state = pair // len(_HEADINGS)
    payer = arrival if grid.paid == "entering" else state
    # An end that paid on entering has nothing more to give.
    pays = ~is_end[state] | (grid.paid == "leaving")
    transitions = transitions_of(targets.shape, pair, probability, mean[payer] * pays, arrival, is_end[payer])
    if not noise.any():
        return transitions
    return transitions._replace(noise=noise.astype(np.int8)[payer], noise_scale=noise_scale[payer] * pays)
