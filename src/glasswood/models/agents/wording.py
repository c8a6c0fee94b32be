"""An agent in words and text tables."""

import re
import textwrap

import numpy as np

from glasswood.data.origin import counted
from glasswood.models.agents.agent import Agent
from glasswood.models.agents.maps import WALL, action_signs, value_map
from glasswood.models.agents.messages import condition_words
from glasswood.models.agents.records import Measures, Returns
from glasswood.models.outline import tree_text
from glasswood.models.sheets import aligned
from glasswood.models.wording import label_text, listing, percent, rough_number, visible

CLOSE = 0.02
"""A return within this share of another is as good."""
RETURNS_HEADER = ("policy", "return", "95% interval", "discounted", "moves", "terminated", "truncated")
CLASSIFIERS_HEADER = ("condition", "action", "strength", "bid", "uses", "in words")
_CURVE_ROWS = 6
_TREE_FIGURES = re.compile(r"(?m)  +(?:share +rows|(?:\S+% +)?[\d,]+)$")
"""A tree's last two columns. For an agent they hold the weights of states, which are no evidence."""


def figure(number: float, digits: int = 4) -> str:
    return rough_number(number + 0.0, digits)


def environment_sentence(agent: Agent) -> str:
    features = [
        f"{visible(column.name)} ({counted(axis.size, 'bin' if axis.cuts else 'value')})"
        for column, axis in zip(agent.schema.columns, agent.axes, strict=True)
    ]
    limit = counted(agent.environment.episode_limit, "move")
    actions = listing(list(map(label_text, agent.schema.target.classes)), "and", 8)
    return (
        f"{counted(agent.space.size, 'state')}, from {listing(features, 'and', 8)}. "
        f"The actions are {actions}. An episode is truncated after {limit}."
    )


def learning_sentence(agent: Agent) -> str:
    learning = agent.learning
    discount = f"with a discount of {learning.gamma:g}"
    if not learning.curve:
        unit = "round" if agent.training.learner == "policy-iteration" else "sweep"
        effort = f" in {counted(learning.changes[-1][0], unit)}" if learning.changes else ""
        return f"Solved from the {'log' if agent.holds_rows else 'transitions'}{effort}, {discount}."
    last = learning.curve[-1]
    sentence = (
        f"Learned from {counted(last.moves, 'move')} in {counted(last.episodes, 'episode')}, {discount}."
    )
    if learning.kept is None:
        return sentence
    return (
        f"{sentence} The policy after {learning.curve[learning.kept].moves:,} moves did best, and was kept."
    )


def returns_method(measures: Measures, from_log: bool) -> str:
    episodes = counted(measures.table.episodes, "episode")
    if not from_log:
        return f"Over {episodes} that had no part in the learning, without exploring."
    return (
        f"An estimate from {episodes} simulated from the log itself, so it is likely to be too high. "
        "Evaluate the agent in the real environment."
    )


def falls_short(measures: Measures) -> bool:
    """Whether the tree loses more than a little, and more than chance explains."""
    table, tree = measures.table, measures.tree
    noise = 2 * np.hypot(table.standard_error, tree.standard_error)
    return table.mean - tree.mean > max(CLOSE * abs(table.mean), noise)


def learned_nothing(agent: Agent) -> bool:
    """Whether every training episode had the same return, and the policy has it still."""
    curve = agent.learning.curve
    return len(curve) > 1 and len({curve[-1].greedy, *(at.exploring for at in curve)}) == 1


def verdict(agent: Agent, measures: Measures) -> str:
    if learned_nothing(agent):
        return "Every episode earned the same, so nothing was learned. Raise --moves or --episode-limit."
    if falls_short(measures):
        return "The tree earns less than the table, and predict and export use the tree. Raise --max-leaves."
    return "The tree earns as much as the table, to within 2% or the noise."


def returns_rows(agent: Agent, measures: Measures) -> list[list[str]]:
    def row(name: str, returns: Returns) -> list[str]:
        low, high = (figure(returns.mean + sign * 1.96 * returns.standard_error) for sign in (-1, 1))
        figures = [
            figure(returns.mean),
            f"{low} to {high}",
            figure(returns.discounted),
            figure(returns.moves),
        ]
        return [name, *figures, percent(returns.terminated), percent(1 - returns.terminated)]

    return [row(table_name(agent), measures.table), row(f"tree of {agent.size}", measures.tree)]


def table_name(agent: Agent) -> str:
    return counted(len(agent.classifiers), "rule") if agent.classifiers else "table"


def returns_text(agent: Agent, measures: Measures, from_log: bool) -> str:
    table = "\n".join(aligned([RETURNS_HEADER, *returns_rows(agent, measures)]))
    return f"{table}\n\n{returns_method(measures, from_log)}\n{verdict(agent, measures)}"


def agreement_sentence(agent: Agent) -> str:
    return f"It picks a best action in {percent(agent.agreement)} of the known states that offer a choice."


def classifier_rows(agent: Agent, most: int | None = None) -> list[list[str]]:
    return [
        [
            rule.condition,
            label_text(agent.schema.target.classes[rule.action]),
            *map(figure, (rule.strength, rule.bid)),
            f"{rule.uses:,}",
            condition_words(agent.space, rule.condition),
        ]
        for rule in agent.classifiers[:most]
    ]


def parts(agent: Agent, most_lines: int | None = None) -> list[tuple[str, str]]:
    """Headings and their text, each cut to about so many lines."""
    found = [("Learning", "\n".join([learning_sentence(agent), *_curve_lines(agent)]))]
    if agent.classifiers:
        rows = classifier_rows(agent, most_lines)
        more = f"\n… and {len(agent.classifiers) - len(rows):,} more." * (len(rows) < len(agent.classifiers))
        table = "\n".join(aligned([CLASSIFIERS_HEADER, *rows], left=(0, 1, 5)))
        found.append(("Classifiers that win an auction", table + more))
    if len(agent.axes) <= 2 or not agent.classifiers:
        found.append(("Utilities and actions", _map_text(agent)))
    drawn = _TREE_FIGURES.sub("", tree_text(agent, most_lines)).replace("all rows", "all states", 1)
    tree = f"{drawn}\n\n{agreement_sentence(agent)}"
    found.append((f"The policy as a tree of {agent.size}", tree))
    return [*found, ("Return", returns_text(agent, agent.returns, agent.holds_rows))]


def agent_text(agent: Agent, most_lines: int | None = None) -> str:
    blocks = [f"{heading}\n{textwrap.indent(text, '  ')}" for heading, text in parts(agent, most_lines)]
    return "\n".join("\n\n".join([environment_sentence(agent), *blocks]).splitlines()[:most_lines])


def _curve_lines(agent: Agent) -> list[str]:
    curve = agent.learning.curve
    if not curve:
        return []
    shown = [curve[at] for at in np.unique(np.linspace(0, len(curve) - 1, _CURVE_ROWS).astype(int))]
    rows = [
        [f"{at.moves:,}", f"{at.episodes:,}", f"{at.epsilon:.2f}", figure(at.exploring), figure(at.greedy)]
        for at in shown
    ]
    return [
        "",
        *aligned([("moves", "episodes", "epsilon", "return, exploring", "return, greedy"), *rows], ()),
    ]


def _map_text(agent: Agent) -> str:
    drawn, signs = value_map(agent, most_rows=40, most_columns=16, most_panels=1), action_signs(agent)
    panel, closed = drawn.panels[0], agent.environment.closed

    def cell(row: int, column: int) -> str:
        if drawn.layout and (symbol := drawn.layout[row][column]) in closed:
            return WALL * 3 if symbol == WALL else visible(symbol)
        action = panel.actions[row, column]
        return "·" if action < 0 else f"{figure(panel.utilities[row, column], 3)} {signs[action]}"

    rows = [
        [label, *(cell(row, column) for column in range(len(drawn.across.labels)))]
        for row, label in enumerate(drawn.down.labels)
    ]
    corner = " \\ ".join(filter(None, (drawn.down.name, drawn.across.name)))
    labels = agent.schema.target.classes
    key = [
        f"{signs[action]} {label_text(labels[action])}" for action in np.unique(panel.actions) if action >= 0
    ]
    lines = [*aligned([[corner, *drawn.across.labels], *rows]), "", ", ".join(key), drawn.note]
    return "\n".join(lines).rstrip()
