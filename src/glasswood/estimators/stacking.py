"""The stacking estimators."""

from collections.abc import Mapping, Sequence
from typing import Any

from glasswood.errors import OptionError
from glasswood.estimators.base import Classifier, Estimator, Regressor
from glasswood.learn.options import Options


class _Stacking(Estimator):
    _learner = "stack"

    def __init__(
        self,
        estimators: Sequence[Any] | None = None,
        *,
        cv: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())

    def _options(self, settings: dict[str, Any]) -> Options:
        given = settings.pop("estimators")
        members = given if isinstance(given, str | None) else list(map(_member, given))
        return Options(members=members, **settings)


class StackingClassifier(_Stacking, Classifier):
    """A weighted average of classifiers, with the weights fitted to their out-of-fold probabilities.

    `estimators` holds names that `--model` takes, or Glasswood's estimators, alone or in pairs after a name.
    """


class StackingRegressor(_Stacking, Regressor):
    """The same for a number."""


def _member(given: Any) -> Any:
    estimator = given[1] if isinstance(given, tuple | list) else given
    if isinstance(estimator, str):
        return estimator
    if not isinstance(estimator, Estimator):
        raise OptionError(
            f"A stack's members are Glasswood's estimators or their names, not {type(estimator).__name__}. "
            "For others, use scikit-learn's stacking, which takes ours too."
        )
    return estimator.as_member()
