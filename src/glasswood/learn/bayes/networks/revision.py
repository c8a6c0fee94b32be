"""The search for hidden variables from start to end, with an account of each decision."""

from dataclasses import dataclass, field
from itertools import count

from glasswood.data.origin import quoted
from glasswood.errors import DataError
from glasswood.learn.bayes.networks.hidden import MARGIN, is_a_cause, placed, proposals, removed
from glasswood.learn.bayes.networks.parameters import Fitted
from glasswood.learn.bayes.networks.structure import Search
from glasswood.models.networks.graph import children_of, edges_of
from glasswood.models.networks.network import Variable, n_parameters

_MOST_PROPOSED = 3


@dataclass(frozen=True)
class Trial:
    """One network that was weighed, for `--steps`."""

    network: str
    edges: int
    parameters: int
    log_likelihood: float
    bic: float


def hidden_variable(name: str, n_states: int) -> Variable:
    return Variable(name, tuple(f"state{number}" for number in range(1, n_states + 1)))


@dataclass
class Draft:
    """A network in the making. Hidden variables come last, so adding or removing one moves no other."""

    variables: list[Variable]
    fitted: Fitted
    search: Search
    notes: list[str]
    trials: list[Trial] = field(default_factory=list)

    def weigh(self, description: str, fitted: Fitted) -> Fitted:
        size = len(edges_of(fitted.graph)), n_parameters(fitted.graph, fitted.cases.sizes)
        self.trials.append(Trial(description, *size, fitted.log_likelihood, fitted.bic))
        return fitted

    def place(self, name: str, n_states: int) -> None:
        found = placed(self.fitted, n_states, self.search)
        if found is None:
            raise DataError(f"The hidden variable {quoted(name)} can be given no child. Give its edges.")
        self.fitted = self.weigh(f"with {name}", found)
        self.variables.append(hidden_variable(name, n_states))

    def remove_needless(self, first_hidden: int) -> None:
        for variable in reversed(range(first_hidden, len(self.variables))):
            name, at_its_best = self.variables[variable].name, self.search.improve(self.fitted)
            without, search = removed(at_its_best, variable, self.search)
            gain = self.weigh(f"without {name}", without).bic - at_its_best.bic
            if gain >= 0:
                self.fitted, self.search = without, search
                del self.variables[variable]
            self.notes.append(
                f"{'Removed' if gain >= 0 else 'Kept'} the hidden variable {quoted(name)}: "
                f"BIC is {abs(gain):,.1f} {'higher' if gain >= 0 else 'lower'} without it."
            )

    def propose(self) -> None:
        if not self._add_one():
            self.notes.append("No new hidden variable fits the data better, so none is proposed.")
            return
        for _ in range(_MOST_PROPOSED - 1):
            if not self._add_one():
                break

    def _add_one(self) -> bool:
        new, base = len(self.variables), self.search.improve(self.fitted)
        tried = [
            self.weigh(f"with a new hidden variable of {one.cases.sizes[new]} states", one)
            for one in proposals(base, self.search)
        ]
        best = max(
            (one for one in tried if is_a_cause(one.graph, new)), key=lambda one: one.bic, default=base
        )
        if best.bic - base.bic < MARGIN:
            return False
        # The gain may come from edges that the first search missed, and not from the variable.
        rival = self.weigh("with the new variable taken out again", removed(best, new, self.search)[0])
        gain = best.bic - max(base.bic, rival.bic)
        # A variable that only merges another's states saves parameters but fits worse, which AIC notices.
        if gain < MARGIN or best.aic < max(base.aic, rival.aic):
            return False
        taken = {variable.name.casefold() for variable in self.variables}
        name = next(name for number in count(1) if (name := f"hidden{number}") not in taken)
        self.variables.append(hidden_variable(name, best.cases.sizes[new]))
        self.fitted = best
        self.notes.append(
            f"Proposed the hidden variable {quoted(name)}, with {best.cases.sizes[new]} states and "
            f"{len(children_of(best.graph)[new])} children: BIC is {gain:,.1f} higher with it."
        )
        return True
