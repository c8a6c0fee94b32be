"""Measures on fuzzy sets. A set is an array of memberships from 0 to 1, one for each case.

Subsethood, vagueness and ambiguity are as in Yuan and Shaw (1995), fuzzy entropy as in Umano et al. (1994).
"""

from typing import Any

import numpy as np

from glasswood.errors import DataError, OptionError


def subsethood(a: Any, b: Any) -> Any:
    """M(A ∩ B) / M(A), the truth level of "if A then B"; 0 for an empty A. `b` may hold a set a column.

    >>> subsethood([1, 0.5, 0.5], [0.5, 1, 0])
    0.5
    """
    a = _sets(a, "a", 1)
    shared = np.minimum(a, _sets(b, "b", 1, 2, cases=len(a)).T).sum(axis=-1)
    return _plain(shared / (a.sum() or 1))


def vagueness(a: Any) -> Any:
    """The mean of -(μ ln μ + (1 - μ) ln(1 - μ)): 0 for a crisp set. `a` may hold a set a column.

    >>> vagueness([0, 1]), round(vagueness([0.5, 0.5]), 4)
    (0.0, 0.6931)
    """
    a = _sets(a, "a", 1, 2)
    return _plain(entropies(np.stack([a, 1 - a], axis=-1)).mean(axis=0) * np.log(2))


def ambiguity(possibilities: Any) -> Any:
    """How far a possibility distribution is from naming one choice: 0 to ln n. Or that of each row.

    >>> round(ambiguity([1, 0.5, 0]), 4)
    0.3466
    """
    return _plain(ambiguities(_sets(possibilities, "possibilities", 1, 2)))


def classification_ambiguity(evidence: Any, classes: Any, *, within: Any = None, alpha: float = 0.0) -> float:
    """The ambiguity of the evidence's subsethoods in the classes, which are the columns of `classes`.

    With a column for each of a variable's terms, it is their mean, weighted by mass. `within` is a branch to
    intersect them with. Memberships below `alpha` count as 0: the branch's if there is one, else the terms'.

    >>> classification_ambiguity([[1, 0], [0, 1]], [[1, 0], [0, 1]])
    0.0
    """
    terms = _columns(evidence, "evidence")
    classes, least = _sets(classes, "classes", 2, cases=len(terms)), significant(alpha)
    if within is None:
        terms = terms * (terms >= least)
    else:
        branch = _sets(within, "within", 1, cases=len(terms))
        terms = np.minimum(terms, (branch * (branch >= least))[:, None])
    return _mean_over_terms(ambiguities, terms, classes)


def fuzzy_entropy(evidence: Any, classes: Any) -> float:
    """The entropy, in bits, of the classes' shares of the evidence. `classes` is labels, or a set a column.

    With a column for each of a variable's terms, it is their mean, weighted by mass.

    >>> fuzzy_entropy([1, 0.5, 0.5], ["yes", "no", "no"])
    1.0
    """
    terms = _columns(evidence, "evidence")
    if np.ndim(classes) == 1:
        labels, codes = np.unique(np.asarray(classes), return_inverse=True)
        classes = codes[:, None] == np.arange(len(labels))
    return _mean_over_terms(entropies, terms, _sets(classes, "classes", 2, cases=len(terms)))


def ambiguities(masses: np.ndarray) -> np.ndarray:
    """Along the last axis, unchecked and on any scale."""
    ordered = np.sort(masses, axis=-1)[..., ::-1]
    # Summed by parts, Σ (π_i - π_i+1) ln i is Σ π_i (ln i - ln(i - 1)).
    steps = np.diff(np.log(np.arange(1, masses.shape[-1] + 1)), prepend=0.0)
    return (ordered * steps).sum(axis=-1) / np.where(ordered[..., 0] > 0, ordered[..., 0], 1)


def entropies(masses: np.ndarray) -> np.ndarray:
    """In bits, along the last axis, unchecked and on any scale."""
    totals = masses.sum(axis=-1, keepdims=True)
    shares = masses / np.where(totals > 0, totals, 1)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def significant(alpha: Any) -> float:
    """The least membership that reaches `alpha`. One that was computed may fall short by rounding alone."""
    return checked_level(alpha, "alpha") * (1 - 1e-12)


def checked_level(level: Any, name: str) -> float:
    if not (isinstance(level, int | float | np.number) and 0 <= level <= 1):
        raise OptionError(f"{name} must be a number from 0 to 1, not {level!r}.")
    return float(level)


def _mean_over_terms(measure: Any, terms: np.ndarray, classes: np.ndarray) -> float:
    shared = np.array([np.minimum(term, classes.T).sum(axis=1) for term in terms.T])
    masses = terms.sum(axis=0)
    return float(measure(shared) @ masses / (masses.sum() or 1))


def _columns(values: Any, name: str) -> np.ndarray:
    sets = _sets(values, name, 1, 2)
    return sets.reshape(len(sets), -1)


def _sets(values: Any, name: str, *dimensions: int, cases: int | None = None) -> np.ndarray:
    try:
        sets = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold memberships, which are numbers from 0 to 1: {error}") from None
    if sets.ndim not in dimensions or not sets.size:
        shapes = " or ".join(("a list of memberships", "a table of them")[n - 1] for n in dimensions)
        raise DataError(f"{name} must be {shapes}, but its shape is {sets.shape}.")
    if cases not in (None, len(sets)):
        raise DataError(f"{name} has {len(sets):,} cases where {cases:,} are expected. Give a row for each.")
    if len(wrong := np.argwhere(~((sets >= 0) & (sets <= 1)))):
        raise DataError(
            f"{name} is {sets[tuple(wrong[0])]:g} at {wrong[0].tolist()}. A membership lies between 0 and 1."
        )
    return sets


def _plain(result: np.ndarray) -> Any:
    return result if np.ndim(result) else float(result)
