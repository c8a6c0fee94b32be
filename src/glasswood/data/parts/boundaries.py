"""Where a block of CSV may be cut: at a line's end that is not inside a quoted cell."""

import numpy as np

from glasswood.jit import kernel

_QUOTE, _NEWLINE, _SPACE = b'"\n '
_BEFORE_A_CELL = np.isin(np.arange(256), list(b",;\t|\n"))


def end_of_last_row(data: bytes) -> int:
    """0 if no row ends. `data` starts at the start of a row."""
    if b'"' not in data:
        return data.rfind(b"\n") + 1
    return _last_end(np.frombuffer(data, np.uint8), _BEFORE_A_CELL)


@kernel
def _last_end(data: np.ndarray, before_a_cell: np.ndarray) -> int:
    """A quotation mark opens a cell only at its start, so the inches in `a 5" disk` open nothing."""
    end, inside, may_open = 0, False, True
    for place in range(len(data)):
        sign = data[place]
        if sign == _QUOTE and (inside or may_open):
            # A doubled mark closes the cell and opens it again.
            inside, may_open = not inside, True
        elif not inside:
            may_open = before_a_cell[sign] or (may_open and sign == _SPACE)
            if sign == _NEWLINE:
                end = place + 1
    return end
