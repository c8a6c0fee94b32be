"""Linear models, kernel machines and perceptrons in the model file."""

from typing import Any

import numpy as np
from scipy import sparse

from glasswood.data.schema import Schema
from glasswood.data.table import Table
from glasswood.models.baselines.base import EncodedModel
from glasswood.models.baselines.encoding import HIGHEST_DEGREE
from glasswood.models.baselines.kernels import Kernel, KernelName, Machine
from glasswood.models.baselines.linear import LinearModel, Uncertainty
from glasswood.models.baselines.perceptron import Layer, PerceptronModel
from glasswood.models.baselines.residuals import ACROSS, DOWN, Residuals
from glasswood.models.baselines.svm import SVMModel
from glasswood.models.stored.arrays import Packed, packed, unpacked
from glasswood.models.stored.baselines_encoding import Encoded, are_dates, restored_encoding, stored_encoding
from glasswood.models.stored.terms import Terms, require


class _Linear(Encoded, frozen=True, kw_only=True, tag="linear", tag_field="kind"):
    weights: list[list[float]]
    means: list[float]
    penalty: float
    dependent: list[tuple[int, list[int]]]
    inflated: list[tuple[int, float]]
    sigma: float | None = None
    freedom: int | None = None
    root: Packed | None = None
    """The lower triangle, row by row."""
    residuals: Residuals | None = None


class _SVM(Encoded, frozen=True, kw_only=True, tag="svm", tag_field="kind"):
    kernel: KernelName
    gamma: float
    degree: int
    sharpness: float
    intercepts: list[float]
    rows: Packed
    targets: Packed
    duals: Packed
    cells: Packed
    indices: Packed | None = None
    indptr: Packed | None = None
    """With these two, `cells` are the entries of a sparse matrix."""


class _Perceptron(Encoded, frozen=True, kw_only=True, tag="mlp", tag_field="kind"):
    layers: list[tuple[Packed, Packed]]


Body = _Linear | _SVM | _Perceptron


def stored(terms: Terms, model: EncodedModel) -> Body:
    fields = stored_encoding(terms.schema, model)
    if isinstance(model, PerceptronModel):
        return _Perceptron(
            layers=[(packed(weights), packed(biases)) for weights, biases in model.layers], **fields
        )
    if isinstance(model, SVMModel):
        return _stored_svm(model, fields)
    assert isinstance(model, LinearModel)
    if unsure := model.uncertainty:
        triangle = packed(unsure.root[np.tril_indices(len(unsure.root))])
        fields |= {"sigma": unsure.sigma, "freedom": unsure.freedom, "root": triangle}
    return _Linear(
        weights=model.weights.tolist(),
        means=model.means.tolist(),
        penalty=model.penalty,
        dependent=list(model.dependent.items()),
        inflated=list(model.inflated.items()),
        residuals=model.residuals,
        **fields,
    )


def _stored_svm(model: SVMModel, fields: dict[str, Any]) -> _SVM:
    machine, support, keys = model.machine, model.support, model.support.keys
    if isinstance(keys, sparse.csr_array):
        fields |= {"cells": packed(keys.data), "indices": packed(keys.indices), "indptr": packed(keys.indptr)}
    else:
        fields["cells"] = packed(support.block(range(len(model.schema.columns))))
    return _SVM(
        kernel=machine.kernel.name,
        gamma=machine.kernel.gamma,
        degree=machine.kernel.degree,
        sharpness=model.sharpness,
        intercepts=machine.intercepts.tolist(),
        rows=packed(support.positions),
        targets=packed(support.targets),
        duals=packed(machine.duals),
        **fields,
    )


def restored(terms: Terms, body: Body, shared: dict[str, Any]) -> EncodedModel:
    fields = shared | restored_encoding(terms, body)
    if isinstance(body, _Linear):
        return _restored_linear(body, fields)
    if isinstance(body, _SVM):
        return _restored_svm(terms.schema, body, fields)
    layers, width = [], fields["encoding"].width
    for weights, biases in body.layers:
        matrix = _finite(weights, (width, None))
        width = matrix.shape[1]
        layers.append(Layer(matrix, _finite(biases, (width,))))
    require(layers and width == max(1, len(body.present)), "the last layer does not fit the target")
    return PerceptronModel(layers=layers, **fields)


def _finite(array: Packed, shape: tuple[int | None, ...]) -> np.ndarray:
    values = unpacked(array, np.float64, shape)
    require(np.isfinite(values).all(), "a weight is not finite")
    return values


def _restored_linear(body: _Linear, fields: dict[str, Any]) -> LinearModel:
    n_positions, n_scores = fields["encoding"].width + 1, max(1, len(body.present))
    require(
        len(body.weights) == n_positions == len(body.means) + 1 and set(map(len, body.weights)) == {n_scores},
        "the weights do not fit the terms",
    )
    dependent, inflated = dict(body.dependent), dict(body.inflated)
    named = [*inflated, *dependent, *(at for others in dependent.values() for at in others)]
    require(all(0 <= at < n_positions for at in named) and 0 not in dependent, "a term does not exist")
    if (grid := body.residuals) is not None:
        on_grid = all(
            0 <= across < ACROSS and 0 <= down < DOWN and 0 < n < 2**53 for across, down, n in grid.cells
        )
        require(grid.cells and on_grid and grid.reach >= 0, "the residuals do not fit their grid")
    uncertainty = None
    if body.root is not None:
        has_freedom = body.freedom is None if body.present else 0 < (body.freedom or 0) < 2**53
        require(
            body.sigma is not None and body.sigma >= 0 and has_freedom, "the residual error is impossible"
        )
        kept = np.setdiff1d(np.arange(n_positions), list(dependent)).astype(np.intp)
        triangle = _finite(body.root, (len(kept) * (len(kept) + 1) // 2,))
        root = np.zeros((len(kept), len(kept)))
        root[np.tril_indices(len(kept))] = triangle
        uncertainty = Uncertainty(kept, root, body.sigma or 0.0, body.freedom)
    return LinearModel(
        weights=np.array(body.weights, float),
        means=np.array(body.means, float),
        penalty=body.penalty,
        dependent=dependent,
        inflated=inflated,
        uncertainty=uncertainty,
        residuals=body.residuals,
        **fields,
    )


def _restored_svm(schema: Schema, body: _SVM, fields: dict[str, Any]) -> SVMModel:
    require(
        body.gamma > 0 and body.sharpness > 0 and 1 <= body.degree <= HIGHEST_DEGREE,
        "the kernel is impossible",
    )
    rows, n_classes = unpacked(body.rows, np.int64), len(body.present)
    if n_classes:
        targets = unpacked(body.targets, np.int64, rows.shape)
        in_order = np.isin(targets, body.present).all() and (np.diff(targets) >= 0).all()
        require(in_order, "the support vectors are not in the order of their classes")
        targets = targets.astype(np.int32)
        sizes, n_duels = (
            np.bincount(np.searchsorted(body.present, targets), minlength=n_classes),
            n_classes * (n_classes - 1) // 2,
        )
    else:
        targets, sizes, n_duels = _finite(body.targets, rows.shape), np.zeros(0, np.intp), 1
    require(len(body.intercepts) == n_duels, "the intercepts do not fit the classes")
    duals = _finite(body.duals, (n_classes - 1 if n_classes else 1, len(rows)))
    support = Table(schema, _restored_cells(schema, body, len(rows)), len(rows), targets, source_rows=rows)
    kernel, vectors = Kernel(body.kernel, body.gamma, body.degree), fields["encoding"].matrix(support)
    machine = Machine(kernel, vectors, sizes, duals, np.array(body.intercepts, float))
    return SVMModel(machine=machine, support=support, sharpness=body.sharpness, **fields)


def _restored_cells(schema: Schema, body: _SVM, n_rows: int) -> Any:
    columns = schema.columns
    if body.indices is not None and body.indptr is not None:
        indptr, indices = unpacked(body.indptr, np.int64, (n_rows + 1,)), unpacked(body.indices, np.int64)
        require(
            all(column.kind == "numeric" and not column.wide for column in columns)
            and (indptr[0], indptr[-1]) == (0, len(indices))
            and (indptr[1:] >= indptr[:-1]).all()
            and ((indices >= 0) & (indices < len(columns))).all(),
            "the support vectors are not a sparse matrix of the columns",
        )
        entries = (unpacked(body.cells, np.float64, indices.shape), indices, indptr)
        return sparse.csr_array(entries, (n_rows, len(columns)))
    cells = unpacked(body.cells, np.float64, (n_rows, len(columns)))
    for column, keys in zip(columns, cells.T, strict=True):
        if column.kind != "numeric":
            keys = keys[~np.isnan(keys)]
            known = (
                are_dates(keys)
                if column.kind == "date"
                else np.isin(keys, np.arange(len(column.categories))).all()
            )
            require(known, f"a support vector has an impossible value in {column.name!r}")
    return cells
