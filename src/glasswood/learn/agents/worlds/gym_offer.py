"""Glasswood's own environments behind Gymnasium's interface, for other people's learners."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from glasswood.jit import kernel
from glasswood.learn.agents.transitions import Transitions, drawn_move, drawn_start
from glasswood.learn.agents.worlds.world import World


class WorldEnv(gymnasium.Env):
    """The observation is the state's number."""

    def __init__(self, world: World) -> None:
        assert world.transitions is not None
        self.world, self._transitions, self._state = world, world.transitions, 0
        self.observation_space = gymnasium.spaces.Discrete(world.n_states)
        self.action_space = gymnasium.spaces.Discrete(len(world.actions))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = _start(self._transitions, self._luck())
        return self._state, {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(self.world.actions):
            raise gymnasium.error.InvalidAction(f"{action!r} is not in {self.action_space}.")
        self._state, reward, terminated = _move(self._transitions, self._state, int(action), self._luck())
        return self._state, reward, terminated, False, {}

    def _luck(self) -> np.ndarray:
        return self.np_random.bit_generator.random_raw(1)


def offered(world: World) -> Any:
    """With Gymnasium's usual wrappers, of which the time limit truncates."""
    spec = EnvSpec("glasswood/World-v0", lambda **_: WorldEnv(world), max_episode_steps=world.limit)
    return gymnasium.make(spec)


@kernel
def _start(transitions: Transitions, random: np.ndarray) -> int:
    return drawn_start(transitions, random)


@kernel
def _move(transitions: Transitions, state: int, action: int, random: np.ndarray) -> tuple[int, float, bool]:
    return drawn_move(transitions, state, action, random)
