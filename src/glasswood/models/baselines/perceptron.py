"""A multilayer perceptron with rectified linear units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glasswood.models.baselines.base import EncodedModel
from glasswood.models.baselines.encoding import Matrix
from glasswood.models.model import Size
from glasswood.models.sheets import Sheet


class Layer(NamedTuple):
    weights: np.ndarray
    """Inputs by units."""
    biases: np.ndarray


def outputs(layers: list[Layer], matrix: Matrix) -> np.ndarray:
    for layer in layers[:-1]:
        matrix = np.maximum(matrix @ layer.weights + layer.biases, 0)
    return matrix @ layers[-1].weights + layers[-1].biases


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PerceptronModel(EncodedModel):
    layers: list[Layer]
    """The last gives the scores themselves."""

    def scores(self, matrix: Matrix) -> np.ndarray:
        return outputs(self.layers, matrix)

    @property
    def _cells_a_row(self) -> int:
        return max(len(layer.biases) for layer in self.layers)

    @property
    def size(self) -> Size:
        return Size.of(sum(layer.weights.size + layer.biases.size for layer in self.layers), "weight")

    @property
    def title(self) -> str:
        return f"Neural network: {self.size}"

    def sheet(self) -> Sheet:
        rows = [["layer", "units", "weights"], ["input", f"{self.encoding.width:,}", ""]]
        names = [*(f"hidden {number} (ReLU)" for number in range(1, len(self.layers))), "output"]
        for name, (weights, biases) in zip(names, self.layers, strict=True):
            rows.append([name, f"{len(biases):,}", f"{weights.size + len(biases):,}"])
        columns = Size.of(len(self.used_columns), "column")
        return Sheet(
            "Layers", rows, f"The inputs are {columns}: numbers scaled, and a flag for each category."
        )

    def text(self, most_lines: int | None = None) -> str:
        return str(self.sheet())
