"""How many examples make a hypothesis probably approximately correct (Valiant, 1984)."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from glasswood.errors import OptionError

_SMALLEST = 1e-100
_LARGEST = 10**100


def pac_examples(
    hypotheses: int | None = None,
    epsilon: float = 0.1,
    delta: float = 0.05,
    *,
    vc_dimension: int | None = None,
    agnostic: bool = False,
) -> int:
    """Enough examples that, with probability 1 − delta, every hypothesis that fits them errs at most epsilon.

    With `agnostic` no hypothesis need fit, and epsilon bounds how far any one's true error passes its
    training error.

    >>> pac_examples(973, 0.1, 0.05), pac_examples(3**10, 0.1, 0.05)
    (99, 140)
    """
    return math.ceil(bound(log_size(hypotheses, vc_dimension), vc_dimension, epsilon, delta, agnostic))


def pac_error(
    hypotheses: int | None,
    examples: int,
    delta: float = 0.05,
    *,
    vc_dimension: int | None = None,
    agnostic: bool = False,
) -> float:
    """The least epsilon that so many examples guarantee. It is 1 if they guarantee nothing."""
    return least_error(log_size(hypotheses, vc_dimension), vc_dimension, examples, delta, agnostic)


def conjunctions(n_values: Iterable[int]) -> int:
    """The distinct conjunctions over columns with so many values each, and the one that covers nothing."""
    sizes = list(n_values)
    for size in sizes:
        _check_count("The number of a column's values", size)
    return 1 + math.prod(size + 1 for size in sizes)


def log_size(hypotheses: int | None, vc_dimension: int | None) -> float | None:
    if (hypotheses is None) == (vc_dimension is None):
        raise OptionError("Give either the number of hypotheses or the VC dimension.")
    if hypotheses is not None and not (isinstance(hypotheses, Real) and 1 <= hypotheses < math.inf):
        raise OptionError(f"The number of hypotheses must be 1 or more, not {hypotheses!r}.")
    return None if hypotheses is None else math.log(hypotheses)


def bound(
    log_hypotheses: float | None, vc_dimension: Any, epsilon: float, delta: float, agnostic: bool
) -> float:
    """Haussler's (1988) bound, Hoeffding's for the agnostic case, or that of Blumer and others (1989)."""
    for name, value in (("epsilon", epsilon), ("delta", delta)):
        if not (isinstance(value, Real) and _SMALLEST <= value < 1):
            raise OptionError(f"{name} must lie between 0 and 1, such as 0.05, not {value!r}.")
    if log_hypotheses is not None:
        return (log_hypotheses - math.log(delta)) / (2 * epsilon**2 if agnostic else epsilon)
    _check_count("The VC dimension", vc_dimension)
    if agnostic:
        raise OptionError("The agnostic bound needs the number of hypotheses, not the VC dimension.")
    return (4 * math.log2(2 / delta) + 8 * vc_dimension * math.log2(13 / epsilon)) / epsilon


def least_error(
    log_hypotheses: float | None, vc_dimension: Any, examples: int, delta: float, agnostic: bool
) -> float:
    _check_count("The number of examples", examples)
    too_small, enough = _SMALLEST, 1.0
    while too_small < (middle := math.sqrt(too_small * enough)) < enough:
        if bound(log_hypotheses, vc_dimension, middle, delta, agnostic) <= examples:
            enough = middle
        else:
            too_small = middle
    return enough


def _check_count(name: str, value: Any) -> None:
    if not (isinstance(value, Integral) and 1 <= int(value) <= _LARGEST):
        raise OptionError(f"{name} must be a whole number, 1 or more, not {value!r}.")
