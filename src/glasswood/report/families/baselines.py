"""The report of a linear model, a kernel machine or a perceptron."""

import math
from collections.abc import Iterator

import numpy as np

from glasswood.data.origin import counted
from glasswood.data.table import Table
from glasswood.models.baselines import linear_wording as wording
from glasswood.models.baselines.linear import LinearModel
from glasswood.models.baselines.perceptron import PerceptronModel
from glasswood.models.baselines.svm import SVMModel
from glasswood.models.wording import rough_number, visible
from glasswood.report.plots import Plot, can_plot, number_axis
from glasswood.report.sheets import model_section, sections_with
from glasswood.report.subject import Section, Subject

_MOST_ROWS = 200
_CURVE_POINTS = 60
_HIDDEN = "The support vectors are training rows, so only a report with --include-rows lists them."


def description(subject: Subject) -> Iterator[Section]:
    model = subject.model
    if isinstance(model, PerceptronModel):
        yield model_section(f"{model.title}.", sheets=[model.sheet()])
    elif isinstance(model, SVMModel) and subject.include_rows:
        yield model_section(f"{model.title}. {model.description}", sheets=[model.sheet(_MOST_ROWS)])
    elif isinstance(model, SVMModel):
        yield model_section(f"{model.title}. {model.description} {_HIDDEN}")
    elif isinstance(model, LinearModel):
        yield model_section(
            " ".join([f"{model.title}.", *wording.fit_sentences(model), *wording.conventions(model)]),
            cautions=list(wording.cautions(model)),
            formula=wording.formula(model, _MOST_ROWS),
            sheets=list(filter(None, [wording.sheet(model, _MOST_ROWS)])),
            plots=[*_curve(model), *_residuals(model)],
        )


def _residuals(model: LinearModel) -> Iterator[Plot]:
    grid = model.residuals
    if grid is None or not grid.reach or not can_plot([grid.low, grid.high, grid.reach]):
        return
    plot = Plot(
        "Residuals in training",
        "A dot stands for the rows near it, and is darker for more. A bend or a fan means that the equation, "
        "or its intervals, do not fit everywhere.",
        number_axis("Fitted", [grid.low, grid.high]),
        number_axis("Observed − fitted", [-grid.reach, grid.reach]),
    )
    plot.line([(plot.x.ticks[end][0], 0) for end in (0, -1)], "guide")
    most = max(count for _, _, count in grid.cells)
    for fitted, error, count in grid.centres():
        depth = 0.25 + 0.75 * math.sqrt(count / most)
        plot.dot(
            fitted,
            error,
            f"{counted(count, 'row')} near {rough_number(fitted, 3)}",
            f"rgba(30,130,200,{depth:.2f})",
        )
    yield plot


def _curve(model: LinearModel) -> Iterator[Plot]:
    """An equation in one number can be drawn."""
    numbers, columns = model.encoding.numbers, model.schema.columns
    if not model.has_intervals or not len(numbers.columns) == len(model.used_columns) == 1:
        return
    column, ends = columns[model.used_columns[0]], [float(numbers.low[0]), float(numbers.high[0])]
    if column.kind != "numeric" or column.wide or ends[0] == ends[1] or not can_plot(ends):
        return
    along = np.linspace(ends[0], ends[1], _CURVE_POINTS)
    bounds = model.intervals(Table(model.schema, [along] * len(columns), len(along)))
    if not can_plot(bounds.ravel()):
        return
    plot = Plot(
        "The equation",
        "The band is the 95% prediction interval, over the range of the training data.",
        number_axis(visible(column.name), ends),
        number_axis(visible(model.schema.target.name), bounds.ravel().tolist()),
    )
    plot.line(
        [*zip(along, bounds[:, 0], strict=True), *zip(along[::-1], bounds[::-1, 1], strict=True)], "band"
    )
    plot.line(zip(along, bounds.mean(axis=1), strict=True))
    yield plot


SECTIONS = sections_with(description)
