"""Models that a person can read, check and ship.

Names are imported on first use, which keeps scikit-learn's import off the command line's path.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glasswood.data.read import read_table as read_table
    from glasswood.errors import DataWarning as DataWarning
    from glasswood.errors import GlasswoodError as GlasswoodError
    from glasswood.estimators.trees import C45Classifier as C45Classifier
    from glasswood.estimators.trees import CARTClassifier as CARTClassifier
    from glasswood.estimators.trees import CARTRegressor as CARTRegressor
    from glasswood.estimators.trees import ID3Classifier as ID3Classifier
    from glasswood.estimators.trees import TreeClassifier as TreeClassifier
    from glasswood.estimators.trees import TreeRegressor as TreeRegressor
    from glasswood.explain import reason_columns as reason_columns
    from glasswood.learn.procedure import edit as edit
    from glasswood.learn.procedure import score as score
    from glasswood.learn.procedure import train as train
    from glasswood.learn.rules import simplify as simplify
    from glasswood.models.file import load as load
    from glasswood.models.from_sklearn import from_sklearn as from_sklearn

_HOMES = {
    "read_table": "data.read",
    "DataWarning": "errors",
    "GlasswoodError": "errors",
    "C45Classifier": "estimators.trees",
    "CARTClassifier": "estimators.trees",
    "CARTRegressor": "estimators.trees",
    "ID3Classifier": "estimators.trees",
    "TreeClassifier": "estimators.trees",
    "TreeRegressor": "estimators.trees",
    "reason_columns": "explain",
    "simplify": "learn.rules",
    "edit": "learn.procedure",
    "score": "learn.procedure",
    "train": "learn.procedure",
    "load": "models.file",
    "from_sklearn": "models.from_sklearn",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'glasswood' has no attribute {name!r}")
    return getattr(import_module(f"glasswood.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
