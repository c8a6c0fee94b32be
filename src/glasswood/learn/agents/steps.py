"""Single updates, with their arithmetic."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glasswood.learn.agents.classifiers import STAKE
from glasswood.learn.agents.transitions import Transitions
from glasswood.learn.agents.updates import TRACED, Learner
from glasswood.learn.agents.worlds.world import World
from glasswood.models.agents.messages import bit_widths, condition_of
from glasswood.models.wording import label_text

_MOST_TERMS = 8


@dataclass(frozen=True, repr=False)
class Update:
    text: str
    figures: dict[str, Any]

    def __repr__(self) -> str:
        return self.text


def traced_steps(world: World, learner: Learner, method: str) -> tuple[Update, ...]:
    """The first updates that changed a value."""
    rows = learner.trace[: learner.filled[TRACED]].tolist()
    return tuple(_traced(world, method, learner.gamma, row) for row in rows)


def _traced(world: World, method: str, gamma: float, row: list[float]) -> Update:
    state, action, reward, arrival, terminated, old, new, *rest = row
    here, there, label = _state(world, state), _state(world, arrival), world.actions[int(action)]
    move = f"{here}: {label_text(label)} → {'the end' if terminated else there}, reward {reward:.6g}"
    figures = {"state": here, "action": label, "reward": reward, "next_state": there}
    figures |= {"terminated": bool(terminated), "old": old, "new": new}
    if method == "classifier-system":
        received, mask, bits = rest[0], int(rest[1]), int(rest[2])
        bid = STAKE * mask.bit_count() / sum(bit_widths(world.space)) * old
        rule = condition_of(world.space, mask, bits)
        terms = f"{_n(old)} − bid {_n(bid)} + received {_n(received)} + reward {_n(reward)}"
        figures |= {"rule": rule, "bid": bid, "received": received}
        return Update(f"{move}\n  strength of {rule} = {terms} = {new:.6g}", figures)
    alpha, ahead, following = rest
    name = "U" if method == "td" else "Q"
    source = {"td": "U′", "sarsa": f"Q′({label_text(world.actions[int(following)])})"}.get(method, "max Q′")
    rule = f"{name} + α (r + γ {source} − {name})"
    terms = f"{_n(old)} + {_n(alpha)} × ({_n(reward)} + {_n(gamma)} × {_n(ahead)} − {_n(old)})"
    figures |= {"alpha": alpha, "gamma": gamma, "ahead": ahead}
    return Update(f"{move}\n  {name} ← {rule} = {terms} = {new:.6g}", figures)


def backup_steps(
    world: World, model: Transitions, values: np.ndarray, gamma: float, count: int
) -> tuple[Update, ...]:
    """The Bellman backups of the states that are worth most, on the final utilities."""
    if not count:
        return ()
    has_future = np.diff(model.matrix()[:, :-1].indptr[:: model.n_actions]) > 0
    order = np.lexsort((-values[:-1], ~has_future))[:count]
    return tuple(_backup(world, model, values, gamma, state) for state in order.tolist())


def _backup(world: World, model: Transitions, values: np.ndarray, gamma: float, state: int) -> Update:
    lines, q = [], {}
    for action, label in enumerate(world.actions):
        pair = state * model.n_actions + action
        span = slice(model.first[pair], model.first[pair + 1])
        chances, ahead = model.probability[span], values[model.onward[span]]
        if not len(chances) or (world.tried is not None and not world.tried[state, action]):
            continue
        terms = [f"{_n(chance)} × {_n(value)}" for chance, value in zip(chances, ahead, strict=True)]
        shown = " + ".join(terms[:_MOST_TERMS] + ["…"] * (len(terms) > _MOST_TERMS))
        reward = model.mean_reward[pair]
        q[str(label)] = value = float(reward + gamma * chances @ ahead)
        lines.append(f"  Q({label_text(label)}) = {_n(reward)} + {_n(gamma)} × ({shown}) = {value:.6g}")
    here, utility = _state(world, state), max(q.values(), default=0.0)
    text = "\n".join([f"{here}: U = max Q = {utility:.6g}", *lines])
    return Update(text, {"state": here, "q": q, "new": utility})


def _state(world: World, state: float) -> str:
    return world.space.state_text(int(world.numbers(np.array(int(state)))))


def _n(number: float) -> str:
    return f"({number:.6g})" if number < 0 else f"{number + 0.0:.6g}"
