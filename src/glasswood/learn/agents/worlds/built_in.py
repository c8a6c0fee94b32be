"""The environments that need no file: a crawling robot, and the multiplexer."""

from collections.abc import Callable
from functools import partial

import numpy as np

from glasswood.data.schema import Column
from glasswood.learn.agents.transitions import transitions_of
from glasswood.learn.agents.worlds.world import World, counting_space
from glasswood.models.agents.records import Environment
from glasswood.models.agents.states import Axis, StateSpace

_SHOULDER = np.arange(-30.0, 61, 15)
"""Degrees above the horizontal."""
_ELBOW = np.arange(0.0, 136, 15)
"""Degrees of bend, downwards."""
_UPPER_ARM, _FOREARM, _SHOULDER_HEIGHT = 6.0, 4.0, 4.0
_JOINT_MOVES = {"raise": (1, 0), "lower": (-1, 0), "bend": (0, 1), "straighten": (0, -1)}


def crawler() -> World:
    """A body with a two-joint arm in front. The reward is how far a move takes the body forwards.

    A hand on the ground grips it, so that drawing the hand in pulls the body along. No episode terminates.
    """
    joints = (_SHOULDER, _ELBOW)
    space = StateSpace(
        (Column("shoulder", "numeric"), Column("elbow", "numeric")),
        tuple(Axis(len(angles), levels=tuple(angles.tolist())) for angles in joints),
    )
    shoulder, elbow = np.radians(space.keys(np.arange(space.size)))
    reach = _UPPER_ARM * np.cos(shoulder) + _FOREARM * np.cos(shoulder - elbow)
    height = _SHOULDER_HEIGHT + _UPPER_ARM * np.sin(shoulder) + _FOREARM * np.sin(shoulder - elbow)

    pair = np.arange(space.size * len(_JOINT_MOVES))
    state, action = np.divmod(pair, len(_JOINT_MOVES))
    turned = np.array(space.places(state)) + np.array(list(_JOINT_MOVES.values()))[action].T
    arrival = np.ravel_multi_index(tuple(turned), space.shape, mode="clip")
    # The share of the move for which the hand is at or below the ground, taking its path as straight.
    low, high = np.minimum(height[state], height[arrival]), np.maximum(height[state], height[arrival])
    gripping = np.clip(-low / np.maximum(high - low, 1e-12), 0, 1)
    reward = gripping * (reach[state] - reach[arrival])
    shape, certain = (space.size, len(_JOINT_MOVES)), np.ones(len(pair))
    transitions = transitions_of(shape, pair, certain, reward, arrival, certain == 0)
    start = np.arange(space.size) == space.state_of((0.0, 0.0))
    return World(
        Environment("crawler", "built-in", 200), space, tuple(_JOINT_MOVES), transitions.starting(start)
    )


def multiplexer(name: str, n_address_bits: int) -> World:
    """Random bits, of which the first few are the address of one of the rest. Naming that bit pays 1."""
    n_data_bits = 2**n_address_bits
    names = [f"a{at}" for at in range(n_address_bits)] + [f"d{at}" for at in range(n_data_bits)]
    space = counting_space(**dict.fromkeys(names, 2))
    pair = np.arange(2 * space.size)
    state, action = np.divmod(pair, 2)
    answer = state >> (n_data_bits - 1 - (state >> n_data_bits)) & 1
    certain = np.ones(len(pair))
    transitions = transitions_of((space.size, 2), pair, certain, action == answer, state, certain > 0)
    return World(Environment(name, "built-in", 1), space, (0, 1), transitions.starting(np.ones(space.size)))


BUILT_IN: dict[str, Callable[[], World]] = {
    "crawler": crawler,
    "multiplexer": partial(multiplexer, "multiplexer", 2),
    "multiplexer-11": partial(multiplexer, "multiplexer-11", 3),
}
