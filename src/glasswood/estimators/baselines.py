"""Linear models, kernel machines and perceptrons. `docs/baselines.md` describes their parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glasswood.estimators.base import Classifier, Estimator, Regressor
from glasswood.models.baselines.equation import Equation


class _Linear(Estimator):
    _learner = "linear"

    @property
    def terms_(self) -> list[str]:
        """What each entry of `coef_` multiplies."""
        return self._equation().names[1:]

    def _equation(self) -> Equation:
        model = self._fitted()
        return Equation(model.schema, model.encoding, shifted=False)

    def _coefficients(self) -> np.ndarray:
        return (self._equation().conversion @ self._fitted().weights).T


class LinearRegressor(_Linear, Regressor):
    """Least squares on the columns, and on their products up to `degree`.

    >>> line = LinearRegressor().fit([[1], [2], [3], [4], [5]], [1.0, 2.0, 1.3, 3.75, 2.25])
    >>> str(line.model_).splitlines()[0]
    'y = 0.785 + 0.425·x0'
    """

    def __init__(
        self,
        degree: int = 1,
        *,
        alpha: float | None = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())

    @property
    def coef_(self) -> np.ndarray:
        return self._coefficients()[0, 1:]

    @property
    def intercept_(self) -> float:
        return float(self._coefficients()[0, 0])

    def predict_interval(self, X: Any, level: float = 0.95) -> np.ndarray:
        """For each row, the low and high ends between which its true value falls with this probability."""
        return self._fitted().predict_interval(X, level)


class LinearClassifier(_Linear, Classifier):
    """Logistic regression, with a penalty of `alpha` (1) on the scaled terms."""

    def __init__(
        self,
        degree: int = 1,
        *,
        alpha: float | None = None,
        class_weight: Any = None,
        costs: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())

    @property
    def coef_(self) -> np.ndarray:
        """A row for each class that had rows or, of two, for the log-odds of the second."""
        return self._by_class()[:, 1:]

    @property
    def intercept_(self) -> np.ndarray:
        return self._by_class()[:, 0]

    def _by_class(self) -> np.ndarray:
        model = self._fitted()
        rows = self._coefficients()[np.argsort(model.classes[model.present])]
        return rows[1:] - rows[:1] if len(rows) == 2 else rows


class _SVM(Estimator):
    _learner = "svm"

    @property
    def support_(self) -> np.ndarray:
        """The positions of the support vectors among the training rows."""
        return self._fitted().support.positions


class SVMClassifier(_SVM, Classifier):
    """A kernel machine, with probabilities that were calibrated on held-out rows. The kernel defaults to RBF.

    >>> ring = [[x, y] for x in range(-3, 4) for y in range(-3, 4)]
    >>> svm = SVMClassifier().fit(ring, ["in" if x * x + y * y < 6 else "out" for x, y in ring])
    >>> svm.predict([[0, 0], [3, 3]]).tolist()
    ['in', 'out']
    """

    def __init__(
        self,
        kernel: str | None = None,
        *,
        C: float = 1.0,
        gamma: float | None = None,
        degree: int | None = None,
        class_weight: Any = None,
        costs: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class SVMRegressor(_SVM, Regressor):
    """A kernel machine for a number. `epsilon` is in standard deviations of the target."""

    def __init__(
        self,
        kernel: str | None = None,
        *,
        C: float = 1.0,
        gamma: float | None = None,
        degree: int | None = None,
        epsilon: float = 0.1,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class MLPClassifier(Classifier):
    """A multilayer perceptron, with probabilities that were calibrated on held-out rows.

    >>> corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> MLPClassifier().fit(corners, [0, 1, 1, 0]).predict(corners).tolist()
    [0, 1, 1, 0]
    """

    _learner = "mlp"

    def __init__(
        self,
        layers: int | Sequence[int] = 64,
        *,
        alpha: float | None = None,
        epochs: int = 200,
        class_weight: Any = None,
        costs: Any = None,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class MLPRegressor(Regressor):
    """A multilayer perceptron for a number."""

    _learner = "mlp"

    def __init__(
        self,
        layers: int | Sequence[int] = 64,
        *,
        alpha: float | None = None,
        epochs: int = 200,
        kinds: Mapping[str, Any] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())
