"""Learning curves."""

import math
from collections.abc import Sequence

import numpy as np

from glasswood.models.agents.agent import Agent
from glasswood.models.agents.comparison import Comparison
from glasswood.models.agents.records import Checkpoint
from glasswood.report.plots import Axis, Plot, can_plot, number_axis, share_axis

_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9")


def learning_plots(agent: Agent) -> list[Plot]:
    curve = agent.learning.curve
    if not curve:
        return _settling(agent)
    greedy, exploring = [at.greedy for at in curve], [at.exploring for at in curve]
    if not can_plot([*greedy, *exploring]):
        return []
    moves = [at.moves for at in curve]
    caption = "Training episodes include random moves. The greedy policy is played apart, at each checkpoint."
    across = _tenfold_axis("Moves of experience", moves)
    returns = Plot("Return", caption, across, number_axis("Mean return", [*greedy, *exploring]))
    for colour, name, values in zip(_COLOURS, ("greedy", "exploring"), (greedy, exploring), strict=False):
        returns.line(zip(moves, values, strict=True), colour=colour)
        returns.key.append((colour, name))
    kept = curve[-1 if agent.learning.kept is None else agent.learning.kept]
    returns.dot(kept.moves, kept.greedy, "The policy that was kept", _COLOURS[0])

    lengths = _episode_lengths(curve)
    upright = number_axis("Moves an episode", [0, *lengths])
    length = Plot("Length of an episode", "The mean of the training episodes.", across, upright)
    length.line(zip(moves, lengths, strict=True))
    decay = Plot(
        "Exploration", "The share of moves that were chosen at random.", across, share_axis("Epsilon")
    )
    decay.line((at.moves, at.epsilon) for at in curve)
    return [returns, length, decay]


def _episode_lengths(curve: Sequence[Checkpoint]) -> list[float]:
    moves, episodes = np.diff([(0, 0), *((at.moves, at.episodes) for at in curve)], axis=0).T
    return (moves / np.maximum(episodes, 1)).tolist()


def _settling(agent: Agent) -> list[Plot]:
    points = [(count, change) for count, change in agent.learning.changes if change and can_plot([change])]
    if len(points) < 2:
        return []
    counts, changes = zip(*points, strict=True)
    unit = "Round" if agent.training.learner == "policy-iteration" else "Sweep"
    axes = number_axis(unit, [0, *counts], whole=True), _tenfold_axis("Largest change", changes)
    plot = Plot("Convergence", f"The largest change to any utility in a {unit.lower()}.", *axes)
    plot.line(points)
    return [plot]


def comparison_plots(result: Comparison) -> list[Plot]:
    """The methods' medians together, and then each method's seeds."""
    points = [at for run in result.runs for at in run.curve]
    across = _tenfold_axis("Moves of experience", [at.moves for at in points])
    upright = number_axis("Mean return, greedy", [result.goal, *(at.greedy for at in points)])
    goal = [(across.ticks[end][0], result.goal) for end in (0, -1)]
    together = Plot("All methods", "The median of the seeds. The dashed line is the goal.", across, upright)
    plots = [together]
    for colour, (method, runs) in zip(_COLOURS, result.by_method.items(), strict=False):
        curves = [np.array([(at.moves, at.greedy) for at in run.curve]) for run in runs]
        moves = np.geomspace(max(curve[0, 0] for curve in curves), min(curve[-1, 0] for curve in curves), 80)
        middle = np.median([np.interp(moves, *curve.T) for curve in curves], axis=0)
        together.line(zip(moves.tolist(), middle.tolist(), strict=True), colour=colour)
        together.key.append((colour, method))
        plots.append(Plot(method, "A line for each seed.", across, upright))
        for curve in curves:
            plots[-1].line(curve.tolist(), "whisker", colour)
    for plot in plots:
        plot.line(goal, "guide")
    return plots


def _tenfold_axis(title: str, values: Sequence[float]) -> Axis:
    low = math.floor(math.log10(min(values)))
    high = max(low + 1, math.ceil(math.log10(max(values))))
    stride = math.ceil((high - low) / 8)
    return Axis(
        title, [(10.0**power, _power_text(power)) for power in range(low, high + stride, stride)], math.log10
    )


def _power_text(power: int) -> str:
    return f"{10 ** (power % 3)}{('', 'k', 'm', 'bn')[power // 3]}" if 0 <= power < 12 else f"1e{power}"
