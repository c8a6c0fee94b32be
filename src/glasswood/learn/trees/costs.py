"""Cost matrices, from the ways that users write them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from glasswood.data.schema import Target
from glasswood.errors import OptionError
from glasswood.learn.trees.common import class_position


def cost_matrix(costs: Any, target: Target) -> np.ndarray | None:
    """A row for each true class and a column for each decision. A mistake that is not named costs 1.

    A matrix from the user has the classes in sorted order, as scikit-learn does.
    """
    if costs is None:
        return None
    if not target.is_classification:
        raise OptionError(f"Costs need classes, but {target.name!r} is a number. Leave them out.")
    n_classes = len(target.classes)
    try:
        if isinstance(costs, Mapping):
            matrix = _from_mapping(costs, target)
        elif (matrix := np.array(costs, float)).shape == (n_classes, n_classes):
            places = np.argsort(np.argsort(target.classes))
            matrix = matrix[np.ix_(places, places)]
    except OptionError:
        raise
    except (TypeError, ValueError) as error:
        raise OptionError(f"Costs must be numbers, such as {{{target.classes[0]!r}: 5}}: {error}") from error
    if matrix.shape != (n_classes, n_classes):
        raise OptionError(f"A cost matrix needs a row and a column for each of the {n_classes} classes.")
    if not np.isfinite(matrix).all():
        raise OptionError("Every cost must be a finite number.")
    if n_classes > 1 and not np.ptp(matrix, axis=1).any():
        raise OptionError("With these costs no decision is better than another. Make some mistake cost more.")
    return matrix if n_classes > 1 else None


def _from_mapping(costs: Mapping[Any, Any], target: Target) -> np.ndarray:
    matrix = 1 - np.eye(len(target.classes))
    cells = []
    for key, cost in costs.items():
        if isinstance(key, tuple):
            cells.append((*key, cost))
        elif isinstance(cost, Mapping):
            cells.extend((key, *item) for item in cost.items())
        else:
            true = class_position(target, key, "costs")
            matrix[true, np.arange(len(matrix)) != true] = cost
    for true, predicted, cost in cells:
        matrix[class_position(target, true, "costs"), class_position(target, predicted, "costs")] = cost
    return matrix
