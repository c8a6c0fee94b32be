"""What an agent records of its environment and its learning."""

from typing import Any, Literal

from msgspec import field

from glasswood.models.results import Record

METHODS = {
    "q-learning": "Q-learning",
    "sarsa": "SARSA",
    "td": "TD state utilities",
    "adp": "adaptive dynamic programming",
    "value-iteration": "value iteration",
    "policy-iteration": "policy iteration",
    "classifier-system": "a classifier system",
}
"""Each name that `--model` takes, and its words."""


class Environment(Record, frozen=True):
    """Loading only reads this. It takes `agent evaluate` to make the environment again."""

    name: str
    source: Literal["grid", "built-in", "gymnasium", "object", "log"]
    """An "object" is a Gymnasium environment that its name alone would not make again."""
    episode_limit: int
    moves: tuple[int | tuple[int, ...], ...] = ()
    """What `step` takes for each action, where that is not the action's position."""
    options: dict[str, Any] = field(default_factory=dict)
    grid: str = ""
    """A grid world's text."""
    layout: tuple[str, ...] = ()
    """A symbol for each cell, where the features are a row and a column."""
    closed: str = ""
    """The symbols of the cells in which there is nothing to choose: walls and ends."""


class Returns(Record, frozen=True):
    """How a policy did over some episodes, without exploring."""

    episodes: int
    mean: float
    """Of the sum of an episode's rewards."""
    standard_error: float
    discounted: float
    moves: float
    """The mean length of an episode."""
    terminated: float
    """The share of episodes that reached an end. The others were truncated."""


class Measures(Record, frozen=True):
    """The two policies over the same episodes."""

    table: Returns
    tree: Returns


class Checkpoint(Record, frozen=True):
    moves: int
    episodes: int
    epsilon: float
    exploring: float
    """The mean return of the training episodes since the last checkpoint."""
    greedy: float
    """The mean return of the policy so far, without exploring."""


class Learning(Record, frozen=True):
    gamma: float
    curve: tuple[Checkpoint, ...] = ()
    kept: int | None = None
    """The position in `curve` of the policy that was kept, if it is not the last."""
    changes: tuple[tuple[int, float], ...] = ()
    """For planning: some sweeps or rounds, each with the largest change to a utility in it."""


class Classifier(Record, frozen=True):
    """One of Holland's rules."""

    condition: str
    """0, 1 or the wildcard # for each bit of the message, with a space between features."""
    action: int
    strength: float
    bid: float
    uses: int
