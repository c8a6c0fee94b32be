"""Labels as a column each: a matrix of zeros and ones, or a frame of yes and no."""

from collections.abc import Sequence

import numpy as np

from glasswood.data.adapters import CellTypeError, cells_of
from glasswood.data.categories import text_of
from glasswood.data.cells import Cells, as_labels
from glasswood.data.inputs import Inputs
from glasswood.data.labels.given import GivenLabels, label_matrix
from glasswood.data.numbers import is_blank_word
from glasswood.data.origin import Origin, quoted
from glasswood.data.schema import Label, LabelForm

_ON = frozenset(("1", "1.0", "1,0", "true", "t", "yes", "y", "x", "✓", "✔"))
_OFF = frozenset(("0", "0.0", "0,0", "-1", "false", "f", "no", "n", "-"))


def from_indicators(inputs: Inputs, origin: Origin) -> GivenLabels:
    names: Sequence[Label] = inputs.names or range(inputs.n_columns)
    form: LabelForm = "columns" if inputs.names else "matrix"
    shape = (inputs.n_rows, inputs.n_columns)
    unknown = np.zeros(inputs.n_rows, bool)
    if inputs.matrix is None:
        marked = []
        for name, cells in zip(names, inputs.cells(dict(enumerate(map(str, names)))), strict=True):
            on, blank = _marks(cells, name, origin)
            marked.append(np.flatnonzero(on))
            unknown |= blank
        rows = np.concatenate([np.empty(0, np.intp), *marked])
        labels = np.repeat(np.arange(len(marked)), list(map(len, marked)))
    else:
        if isinstance(inputs.matrix, np.ndarray):
            rows, labels = np.nonzero(inputs.matrix)
            values = inputs.matrix[rows, labels]
        else:
            entries = inputs.matrix.tocoo()
            rows, labels, values = entries.row, entries.col, entries.data
            form = form if inputs.names else "sparse"
        blank = np.isnan(values)
        if len(wrong := np.flatnonzero((np.abs(values) != 1) & ~blank)):
            raise _not_a_mark(values[wrong[0]].item(), names[labels[wrong[0]]], int(rows[wrong[0]]), origin)
        unknown[rows[blank]] = True
        rows, labels = rows[values == 1], labels[values == 1]
    return GivenLabels("labels", form, names, label_matrix(rows, labels, shape), unknown)


def are_marks(inputs: Inputs) -> bool:
    """Whether a lone column says yes or no to one label, and does not name labels."""
    column = inputs.column_at(0)
    try:
        values = as_labels(cells_of(column, "")).values
    except CellTypeError:
        return False
    return {text_of(value).strip().lower() for value in values} <= _ON | _OFF


def _marks(cells: Cells, name: Label, origin: Origin) -> tuple[np.ndarray, np.ndarray]:
    """The rows that carry the label, and those that do not say."""
    values = as_labels(cells)
    words = [text_of(value).strip().lower() for value in values.values]
    counts = values.counts()
    strays = [
        place
        for place, word in enumerate(words)
        if counts[place] and word not in _ON and word not in _OFF and not is_blank_word(word)
    ]
    if strays:
        value, row = values.first_of(strays)
        raise _not_a_mark(value, name, row, origin)
    on, off = (values.spread([word in marks for word in words], False) for marks in (_ON, _OFF))
    # A column that only has ticks says "no" by a blank. Elsewhere a blank is a gap.
    return on, ~on & ~off if off.any() else np.zeros(len(on), bool)


def _not_a_mark(value: Label, name: Label, row: int, origin: Origin) -> Exception:
    return origin.error(
        f"The label {quoted(name)} is {quoted(text_of(value))}, but a label's column holds 1 or 0, yes or "
        "no, or true or false. Correct it, or train a model for each target that has other values.",
        row,
    )
