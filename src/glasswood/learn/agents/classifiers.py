"""A classifier system after Holland (1985): rules with wildcards, a bucket brigade and a genetic algorithm.

A rule that matches a message bids `STAKE * specificity * strength`. The rules that spoke for the chosen
action pay their bids, and each receives the reward and the next winning bid, discounted. So a bid comes to
equal what the rule earns. In Holland's system a rule that is too general carries what it earns near the
goal to places far from it, and breaks long chains. Here, of the rules for one action, only the steadiest
earner bids.
"""

from typing import NamedTuple

import numpy as np

from glasswood.jit import Int, inlined, subroutine
from glasswood.learn.agents.chance import below, uniform

STAKE = 0.1
APPRENTICESHIP = 10
"""A rule stays out of auctions until it has been paid so often."""
_WILDCARD_SHARE = 0.33
_BREEDING_RATE = _NARROWING_RATE = 0.04
_ERROR_RATE = 0.05
_NEGLIGIBLE = 1e-4
"""An error below this share of the bid counts as none, so that the more general of two sound rules leads."""


class Population(NamedTuple):
    """Arrays of rules have a row for each action. An empty place matches no message."""

    messages: np.ndarray
    n_bits: int
    mask: np.ndarray
    """The bits that a rule specifies, whose values are in `bits`."""
    bits: np.ndarray
    stake: np.ndarray
    """The share of its strength that a rule bids."""
    strength: np.ndarray
    error: np.ndarray
    """The running mean of the gap between a rule's bid and what it earned."""
    uses: np.ndarray
    last_led: np.ndarray
    """When a rule was made, or was last its action's steadiest."""
    clock: np.ndarray
    winners: np.ndarray


def empty_population(messages: np.ndarray, n_bits: int, n_actions: int, size: int) -> Population:
    mask, bits, uses, last_led = np.zeros((4, n_actions, size), np.int64)
    stake, strength, error = np.zeros((3, n_actions, size))
    scratch = np.zeros(1, np.int64), np.zeros(size, np.int64)
    return Population(messages, n_bits, mask, bits - 1, stake, strength, error, uses, last_led, *scratch)


@inlined
def _bid(population: Population, action: Int, rule: Int) -> float:
    return population.stake[action, rule] * population.strength[action, rule]


@inlined
def _unsteadiness(population: Population, action: Int, rule: Int) -> float:
    """Only the wildcards' share of an error counts: the rest is chance, or the chain's own change."""
    specificity = population.stake[action, rule] / STAKE
    slack = _NEGLIGIBLE * abs(_bid(population, action, rule))
    return max(0.0, population.error[action, rule] - slack) * (1 - specificity) + 0.1 * slack * specificity


@subroutine
def leader(population: Population, state: Int, action: Int) -> int:
    """The rule that bids for an action, or -1."""
    message, least, found = population.messages[state], np.inf, -1
    mask, bits = population.mask[action], population.bits[action]
    for rule in range(len(mask)):
        if message & mask[rule] == bits[rule] and population.uses[action, rule] >= APPRENTICESHIP:
            own = _unsteadiness(population, action, rule)
            if own < least:
                least, found = own, rule
    return found


@subroutine
def auction(population: Population, state: Int, bids: np.ndarray) -> float:
    """Write each action's bid, and return the highest; 0 if no rule bids."""
    best = -np.inf
    for action in range(len(bids)):
        rule = leader(population, state, action)
        bids[action] = _bid(population, action, rule) if rule >= 0 else -np.inf
        best = max(best, bids[action])
    return best if best > -np.inf else 0.0


@subroutine
def reinforce(
    population: Population, state: Int, action: Int, reward: float, received: float, random: np.ndarray
) -> tuple[float, float, float, float, float]:
    """Pay the rules that spoke for a move.

    Returns the leader's strength before and after, what it received, and its mask and bits.
    """
    message, earned = population.messages[state], reward + received
    mask, bits, strength = population.mask[action], population.bits[action], population.strength[action]
    top, n_winners = leader(population, state, action), 0
    before = strength[top]
    population.clock[0] += 1
    for rule in range(len(mask)):
        if message & mask[rule] == bits[rule]:
            bid = _bid(population, action, rule)
            strength[rule] += earned - bid
            population.uses[action, rule] += 1
            rate = max(_ERROR_RATE, 1 / population.uses[action, rule])
            population.error[action, rule] += rate * (abs(earned - bid) - population.error[action, rule])
            population.winners[n_winners] = rule
            n_winners += 1
    if n_winners == 0:
        _insert(population, action, _random_bits(population, 1 - _WILDCARD_SHARE, random), message, earned)
    if top < 0:
        return 0.0, 0.0, 0.0, 0.0, 0.0
    population.last_led[action, top] = population.clock[0]
    payment = (before, strength[top], received, float(mask[top]), float(bits[top]))
    drawn = uniform(random)
    if drawn < _BREEDING_RATE:
        _breed(population, action, message, n_winners, earned, random)
    elif drawn < _BREEDING_RATE + _NARROWING_RATE and population.error[action, top] > _NEGLIGIBLE * abs(
        earned
    ):
        # Strength favours general rules, so an erring leader is also copied with fewer wildcards.
        _insert(population, action, mask[top] | _random_bits(population, 0.5, random), message, earned)
    return payment


@subroutine
def _breed(
    population: Population, action: Int, message: Int, n_winners: Int, bid: float, random: np.ndarray
) -> None:
    """Parents come from the rules that just won, so each situation breeds rules that match it."""
    one, other = (
        _parent(population, action, n_winners, random),
        _parent(population, action, n_winners, random),
    )
    crossing, mask = _random_bits(population, 0.5, random), population.mask[action]
    child = (mask[one] & crossing | mask[other] & ~crossing) ^ _random_bits(
        population, 1.5 / population.n_bits, random
    )
    _insert(population, action, child, message, bid)


@inlined
def _parent(population: Population, action: Int, n_winners: Int, random: np.ndarray) -> int:
    """The strongest of a random half."""
    best = population.winners[below(random, n_winners)]
    for _ in range(n_winners // 2):
        rival = population.winners[below(random, n_winners)]
        if population.strength[action, rival] > population.strength[action, best]:
            best = rival
    return best


@inlined
def _random_bits(population: Population, share: float, random: np.ndarray) -> int:
    bits = 0
    for at in range(population.n_bits):
        if uniform(random) < share:
            bits |= 1 << at
    return bits


@subroutine
def _insert(population: Population, action: Int, mask: Int, message: Int, bid: float) -> None:
    """A new rule takes the place of the one that has gone longest without leading."""
    if mask == 0:
        mask = (1 << population.n_bits) - 1
    last_led, place = population.last_led[action], 0
    for rule in range(len(last_led)):
        if population.mask[action, rule] == mask and population.bits[action, rule] == message & mask:
            return
        if last_led[rule] < last_led[place]:
            place = rule
    specified = 0
    for at in range(population.n_bits):
        specified += mask >> at & 1
    stake = STAKE * (specified / population.n_bits)
    population.mask[action, place], population.bits[action, place] = mask, message & mask
    population.stake[action, place], population.strength[action, place] = stake, bid / stake
    population.uses[action, place], last_led[place] = 0, population.clock[0]
