"""A few lines of sugar over ONNX's helpers: an operator is a call that returns the name of its result."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


@dataclass
class Graph:
    names: Iterator[str]
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    constants: list[onnx.TensorProto] = field(default_factory=list)

    def __call__(self, operator: str, *arguments: Any, **attributes: Any) -> str:
        """An argument is the name of a value, or else a constant."""
        return self.many(operator, 1, *arguments, **attributes)[0]

    def many(self, operator: str, n_results: int, *arguments: Any, **attributes: Any) -> list[str]:
        inputs = [item if isinstance(item, str) else self.constant(item) for item in arguments]
        results = [next(self.names) for _ in range(n_results)]
        self.nodes.append(helper.make_node(operator, inputs, results, **attributes))
        return results

    def constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), next(self.names)))
        return self.constants[-1].name

    def cast(self, value: str, dtype: Any) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def filled(self, shape: str, value: float) -> str:
        return self("ConstantOfShape", shape, value=numpy_helper.from_array(np.array([value])))

    def look_up(self, value: str, keys: np.ndarray, results: np.ndarray) -> str:
        """The integer beside an equal key, or 0."""
        return self(
            "LabelEncoder",
            value,
            domain="ai.onnx.ml",
            keys_tensor=numpy_helper.from_array(keys),
            values_tensor=numpy_helper.from_array(results),
            default_tensor=numpy_helper.from_array(np.zeros(1, np.int64)),
        )

    def finished(self, name: str, inputs: list[Any], outputs: list[Any]) -> onnx.GraphProto:
        return helper.make_graph(self.nodes, name, inputs, outputs, self.constants)


def tensor(name: str, dtype: Any, shape: list[Any]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
