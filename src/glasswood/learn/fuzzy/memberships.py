"""Every training row's membership in every term, laid out for the kernels."""

from dataclasses import dataclass, replace

import numpy as np

from glasswood.data.table import Table
from glasswood.learn.fuzzy.variables import Variable, check_size
from glasswood.models.fuzzy.conditions import Is
from glasswood.threads import map_in_threads, thread_count

_ROWS_A_BLOCK = 4096


@dataclass(frozen=True)
class Memberships:
    """Terms are numbered with the graded ones first, then those of the columns of categories."""

    variables: list[Variable]
    terms: list[Is]
    owner: np.ndarray
    """Each term's place in `variables`."""
    graded: np.ndarray
    """Rows by graded terms."""
    codes: np.ndarray
    """Rows by variables of categories: the one term that the row has, counted within the variable, or -1."""
    code_starts: np.ndarray
    """The number of each such variable's first term, then the number of all terms."""
    blanks: np.ndarray
    """Each term's degree for a blank."""

    def terms_of(self, variable: int) -> list[int]:
        return np.flatnonzero(self.owner == variable).tolist()


def memberships_of(table: Table, variables: list[Variable], by_min: bool, n_jobs: int | None) -> Memberships:
    """A blank has each term's mean membership. For min they are scaled, so that the commonest term is 1."""
    order = sorted(range(len(variables)), key=lambda at: variables[at].term_of_category is not None)
    terms = [term for at in order for term in variables[at].terms]
    owner = np.array([at for at in order for _ in variables[at].terms], np.intp)
    coded = [one for one in variables if one.term_of_category is not None]
    code_starts = np.cumsum([0, *(len(one.terms) for one in coded)])
    code_starts += len(terms) - code_starts[-1]
    graded, means, any_blank = _graded(table, terms[: code_starts[0]], n_jobs)
    codes, shares = _coded(table, coded)
    blanks = np.concatenate([means, *shares]).clip(0, 1)
    if by_min:
        highest = np.zeros(len(variables))
        np.maximum.at(highest, owner, blanks)
        blanks /= np.where(highest > 0, highest, 1)[owner]
    blanks = blanks.round(12)
    if any_blank:
        np.copyto(graded, blanks[: len(means)], where=np.isnan(graded))
    terms = [replace(term, blank=blank) for term, blank in zip(terms, blanks.tolist(), strict=True)]
    return Memberships(variables, terms, owner, graded, codes, code_starts, blanks)


def _graded(table: Table, terms: list[Is], n_jobs: int | None) -> tuple[np.ndarray, np.ndarray, bool]:
    """The memberships, NaN for a blank; each term's mean; and whether there is a blank."""
    check_size(table.n_rows, len(terms))
    graded, weights = np.empty((table.n_rows, len(terms))), table.row_weights
    columns, places = np.unique(np.array([term.column for term in terms], np.intp), return_inverse=True)

    def fill(start: int) -> tuple[np.ndarray, np.ndarray, bool]:
        rows = slice(start, start + _ROWS_A_BLOCK)
        keys = table.block(columns, rows.start, rows.stop).T.copy()
        block = np.empty((len(terms), keys.shape[1]))
        for at, term in enumerate(terms):
            block[at] = term.degrees(keys[places[at]])
        graded[rows] = block.T
        if not (blank := np.isnan(keys)).any():
            return block @ weights[rows], np.full(len(terms), weights[rows].sum()), False
        return np.nan_to_num(block) @ weights[rows], (~blank @ weights[rows])[places], True

    starts = range(0, table.n_rows, _ROWS_A_BLOCK)
    sums, known, blanks = zip(
        *map_in_threads(fill, starts, thread_count(n_jobs, graded.size // 8)), strict=True
    )
    return graded, np.sum(sums, axis=0) / np.sum(known, axis=0).clip(1e-300), any(blanks)


def _coded(table: Table, variables: list[Variable]) -> tuple[np.ndarray, list[np.ndarray]]:
    codes, shares = np.full((table.n_rows, len(variables)), -1, np.int8), []
    for place, variable in enumerate(variables):
        assert variable.term_of_category is not None
        keys = table.column(variable.terms[0].column)
        known = keys >= 0
        codes[known, place] = own = variable.term_of_category[keys[known].astype(np.intp)]
        weights = np.bincount(own, table.row_weights[known], len(variable.terms))
        shares.append(weights / (weights.sum() or 1))
    return codes, shares
