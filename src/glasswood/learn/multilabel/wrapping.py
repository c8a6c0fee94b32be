"""A classifier's learner inside a transformation, as a learner of its own."""

from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

from glasswood.data.labels.views import one_label
from glasswood.data.origin import quoted
from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.multilabel.transformations import fit_transformed
from glasswood.learn.options import Options, Watcher
from glasswood.learn.registry import Learner
from glasswood.learn.trees.common import training_record
from glasswood.models.multilabel.thresholds import given_thresholds
from glasswood.models.multilabel.transformed import METHOD_TITLES, Method

_OPTIONS: dict[Method, tuple[str, ...]] = {
    "binary-relevance": (),
    "label-powerset": ("min_set",),
    "chain": ("max_links", "order"),
    "rakel": ("subset_size", "n_subsets", "min_set"),
}
_OF_THE_WRAPPER = {"threshold", "top_k", "select", "select_by"}.union(*_OPTIONS.values())
_COSTS_FOR_F1 = {"no": 1, "yes": 2}
"""They decide at a third. The best threshold for F1 is half of that F1, which is usually near there."""
_LEAST = {"min_set": 0, "max_links": 0, "subset_size": 1, "n_subsets": 1}
_ALIASES: dict[str, Method] = {
    "br": "binary-relevance",
    "lp": "label-powerset",
    "powerset": "label-powerset",
    "cc": "chain",
    "classifier-chain": "chain",
}


@dataclass(frozen=True, kw_only=True)
class Wrapped(Learner):
    member: Learner
    method: Method
    member_seed: int | None = None
    """None gives the members the wrapper's own."""

    def fit(self, table: Table, options: Options, watcher: Watcher | None = None) -> Any:
        self.check(table, options)
        watcher, own = watcher or Watcher(), self._member_options(options)
        if watcher.steps is not None:
            raise OptionError("--steps follows one classifier. Train it on one label, without --multilabel.")
        if self._sizes_for_a_low_threshold(options):
            own = replace(own, costs=_COSTS_FOR_F1)

        def fit_member(rows: Table) -> Any:
            return (
                replace(self.member.fit(rows, own), costs=None) if own.costs else self.member.fit(rows, own)
            )

        def fit(rows: Table) -> Any:
            model = fit_transformed(self.method, fit_member, rows, options, watcher)
            record = training_record(self.name, rows, options, model.used_columns, notes=model.training.notes)
            return replace(model, training=record).recording(
                options=record.options | {"multilabel": self.method}
            )

        if options.select is None:
            return fit(table)
        from glasswood.learn.selection import fit_on_selected

        return fit_on_selected(fit, table, options)

    def check(self, table: Table, options: Options) -> None:
        for method, names in _OPTIONS.items():
            for name in set(names) - set(_OPTIONS[self.method]):
                if getattr(options, name) is not None:
                    raise OptionError(
                        f"{self.title} has no option {name}. It belongs to --multilabel {method}."
                    )
        for name, least in _LEAST.items():
            value, kind = getattr(options, name), Real if name == "min_set" else Integral
            if value is not None and not (isinstance(value, kind) and float(value) >= least):
                raise OptionError(f"{name} cannot be {value!r}. Give a whole number, {least} or more.")
        if options.costs is not None:
            raise OptionError("Costs choose one class for a row. For labels, set the threshold instead.")
        given_thresholds(options.threshold, options.top_k)
        self.member.check(one_label(table, 0), self._member_options(options))

    def _sizes_for_a_low_threshold(self, options: Options) -> bool:
        """The default tree keeps only splits that change a decision, and at 0.5 a rare label has none."""
        is_fitted = given_thresholds(options.threshold, options.top_k) is None
        is_binary = self.method in ("binary-relevance", "chain")
        return self.member.name == "tree" and is_binary and is_fitted and options.class_weight is None

    def _member_options(self, options: Options) -> Options:
        seed = options.random_state if self.member_seed is None else self.member_seed
        cleared: dict[str, Any] = dict.fromkeys(_OF_THE_WRAPPER)
        return replace(options, **cleared, random_state=seed)


def wrapped(member: Learner, method: str, member_seed: int | None = None) -> Wrapped:
    name = method.lower().replace("_", "-")
    known = next((one for one in METHOD_TITLES if one == name), _ALIASES.get(name))
    if known is None:
        raise OptionError(f"There is no method {quoted(method)}. Choose one of: {', '.join(METHOD_TITLES)}.")
    if not member.classifies:
        raise OptionError(
            f"{member.title} does not predict one class for a row, so it cannot be wrapped. "
            "Choose a classifier, or leave --multilabel out."
        )
    same = {field.name: getattr(member, field.name) for field in fields(Learner)}
    own: dict[str, Any] = {
        "title": METHOD_TITLES[known],
        "classifies": False,
        "regresses": False,
        "multilabel": True,
    }
    return Wrapped(**same | own, member=member, method=known, member_seed=member_seed)
