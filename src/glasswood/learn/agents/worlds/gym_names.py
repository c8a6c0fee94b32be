"""Names for the features and actions of Gymnasium's own environments, which only number them."""

from typing import Any, NamedTuple

from glasswood.data.schema import Column
from glasswood.learn.agents.worlds.world import counting_space
from glasswood.models.agents.states import Axis, StateSpace


class Names(NamedTuple):
    features: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    space: StateSpace | None = None
    """Where the observation is one number that stands for several features."""
    layout: tuple[str, ...] = ()
    closed: str = ""


_STANDS = ("red", "green", "yellow", "blue")
_TAXI = StateSpace(
    (
        Column("taxi_row", "numeric"),
        Column("taxi_column", "numeric"),
        Column("passenger", "categorical", (*_STANDS, "in taxi")),
        Column("destination", "categorical", _STANDS),
    ),
    tuple(map(Axis, (5, 5, 5, 4))),
)
_NAMES = {
    "CartPoleEnv": Names(
        ("cart_position", "cart_velocity", "pole_angle", "pole_angular_velocity"), ("push left", "push right")
    ),
    "MountainCarEnv": Names(("position", "velocity"), ("push left", "coast", "push right")),
    "AcrobotEnv": Names(
        ("cos_1", "sin_1", "cos_2", "sin_2", "angular_velocity_1", "angular_velocity_2"),
        ("negative torque", "zero torque", "positive torque"),
    ),
    "LunarLander": Names(
        ("x", "y", "x_velocity", "y_velocity", "angle", "angular_velocity", "left_leg", "right_leg"),
        ("nothing", "left engine", "main engine", "right engine"),
    ),
    "BlackjackEnv": Names(("player_sum", "dealer_card", "usable_ace"), ("stick", "hit")),
    "TaxiEnv": Names(actions=("south", "north", "east", "west", "pick up", "drop off"), space=_TAXI),
    "CliffWalkingEnv": Names(
        actions=("up", "right", "down", "left"),
        space=counting_space(row=4, column=12),
        layout=(*["." * 12] * 3, f"S{'X' * 10}G"),
        closed="XG",
    ),
}


def names_for(core: Any) -> Names:
    """`core` is an unwrapped environment."""
    kind = type(core)
    if not kind.__module__.startswith(("gymnasium.envs.toy", "gymnasium.envs.classic", "gymnasium.envs.box")):
        return Names()
    if kind.__name__ != "FrozenLakeEnv":
        return _NAMES.get(kind.__name__, Names())
    layout = tuple(row.tobytes().decode().replace("F", ".") for row in core.desc)
    space = counting_space(row=len(layout), column=len(layout[0]))
    return Names(actions=("left", "down", "right", "up"), space=space, layout=layout, closed="HG")
