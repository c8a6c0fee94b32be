"""Which learners are compared, and in what order."""

from collections.abc import Sequence
from dataclasses import replace

from glasswood.data.table import Table
from glasswood.errors import OptionError
from glasswood.learn.registry import LEARNERS, Learner, learner_named

READABLE = ("tree", "ml-tree", "c45", "cart", "id3", "fuzzy", "fuzzy-id3", "min-ambiguity")
"""The first of these that has a score is the readable model."""

_FIRST = ("tree", "ml-tree", "forest", "ml-forest", "linear", "naive-bayes", "adaboost", "svm", "mlp")
"""When time is short, these say most about what the tree gives up."""
_LAST = ("stack",)
_FOR_LABELS = ("binary-relevance:linear", "binary-relevance:tree", "chain:tree", "label-powerset:tree")
_ONLY_ON_REQUEST = frozenset({"version-space", "current-best"})
"""They assume that the data has no noise."""


def contenders(table: Table, names: Sequence[str] | None) -> list[Learner]:
    if names is not None:
        if not names:
            raise OptionError("--models needs at least one name, such as tree,forest.")
        return list(map(_named, dict.fromkeys(names)))
    ordered = dict.fromkeys([*_FIRST, *(name for name in LEARNERS if name not in _LAST), *_LAST])
    learners = (LEARNERS[name] for name in ordered if name in LEARNERS and name not in _ONLY_ON_REQUEST)
    suited = [learner for learner in learners if learner.suits(table.schema.target.task)]
    return suited + (list(map(_named, _FOR_LABELS)) if table.schema.target.is_multilabel else [])


def _named(name: str) -> Learner:
    """`chain:linear` is what `--multilabel chain --model linear` trains."""
    method, colon, member = name.partition(":")
    if not colon:
        return learner_named(name)
    from glasswood.learn.multilabel.wrapping import wrapped

    return replace(wrapped(learner_named(member), method), name=name)
