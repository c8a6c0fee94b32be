"""Choosing, from generalised rules, an order, a default, and the rules that pay for their length."""

from collections.abc import Iterator, Sequence

import numpy as np

from glasswood.learn.rules.generalise import Draft, Judge
from glasswood.learn.trees.pessimistic import estimated_errors

CONDITION_PRICE = 0.1
"""The training mistakes that a condition must prevent."""
_DEFAULTS_TRIED = 2
_MOST_PASSES = 6


def best_list(drafts: Sequence[Draft], judge: Judge) -> list[Draft]:
    """The cheapest of a few sifted lists, ending in its default. `drafts` come in order of reliability."""
    sifted = [_sifted(rules, judge) for rules in _starting_lists(drafts, judge)]
    return min(sifted, key=lambda rules: _price(rules, judge))


def _starting_lists(drafts: Sequence[Draft], judge: Judge) -> Iterator[list[Draft]]:
    """For each likely default: the other classes' rules in groups, and all rules by reliability."""
    rows = judge.rows
    claimed = np.zeros((rows.n_classes, len(rows.everyone)), np.uint64)
    for draft in drafts:
        claimed[draft.decision] |= rows.covered(draft.conditions)
    false_claims = (rows.class_weights(claimed) * judge.regret.T).sum(axis=1)
    grouped = sorted(drafts, key=lambda draft: (false_claims[draft.decision], draft.decision))
    unclaimed = rows.class_weights(rows.everyone & ~np.bitwise_or.reduce(claimed))
    overall = rows.class_weights(rows.everyone)
    for default in np.lexsort((overall @ judge.regret, unclaimed @ judge.regret))[:_DEFAULTS_TRIED].tolist():
        yield [*(draft for draft in grouped if draft.decision != default), Draft((), default)]
        yield [*drafts, Draft((), default)]


def _undecided(rules: Sequence[Draft], judge: Judge) -> Iterator[np.ndarray]:
    """The rows that reach each rule."""
    rows = judge.rows.everyone
    for rule in rules:
        yield rows
        rows = rows & ~judge.rows.covered(rule.conditions)


def _price(rules: Sequence[Draft], judge: Judge) -> float:
    """The list's pessimistic cost, and the price of its conditions."""
    total = 0.0
    for rule, reaching in zip(rules, _undecided(rules, judge), strict=True):
        decided = judge.rows.class_weights(reaching & judge.rows.covered(rule.conditions))
        total += decided @ judge.regret[:, rule.decision] + _doubt(decided, rule.decision, judge)
        total += CONDITION_PRICE * len(rule.conditions)
    return total


def _doubt(class_weights: np.ndarray, decision: int, judge: Judge) -> float:
    """How many more mistakes the pessimistic estimate expects on these rows than training shows."""
    weight, errors = class_weights.sum(), class_weights @ (judge.regret[:, decision] > 0)
    return float(estimated_errors(weight, errors, judge.confidence) - errors)


def _sifted(rules: list[Draft], judge: Judge) -> list[Draft]:
    for _ in range(_MOST_PASSES):
        rules, before = _sift_once(rules, judge), rules
        if rules == before:
            break
    return rules


def _sift_once(rules: list[Draft], judge: Judge) -> list[Draft]:
    """From the last rule to the first, weigh each against what the rules after it would do with its rows."""
    rows = judge.rows
    kept = [rules[-1]]
    later = np.zeros((rows.n_classes, len(rows.everyone)), np.uint64)
    later[rules[-1].decision] = rows.everyone
    for rule, reaching in reversed(list(zip(rules[:-1], _undecided(rules, judge), strict=False))):
        contested = reaching & ~later[rule.decision]
        saving = judge.regret.T - judge.regret[:, rule.decision]
        overruled = rows.class_weights(later & (contested & rows.covered(rule.conditions)))
        price = _doubt(overruled.sum(axis=0), rule.decision, judge) + CONDITION_PRICE * len(rule.conditions)
        if (overruled * saving).sum() > price:
            kept.append(_shortened(rule, later & contested, saving, judge))
            covered = rows.covered(kept[-1].conditions)
            later &= ~covered
            later[rule.decision] |= covered
    return kept[::-1]


def _shortened(rule: Draft, contested: np.ndarray, saving: np.ndarray, judge: Judge) -> Draft:
    """The rule without the conditions that its place in the list makes needless.

    `contested` holds, for each decision, the rows that reach the rule and would otherwise get that decision.
    """
    conditions = list(rule.conditions)
    while len(conditions) > 1:
        sets = judge.rows.without_each(judge.rows.meeting_each(conditions))
        gains = [
            (judge.rows.class_weights(contested & wider) * saving).sum() for wider in sets[:-1] & ~sets[-1]
        ]
        if max(gains) <= -CONDITION_PRICE:
            break
        del conditions[int(np.argmax(gains))]
    return Draft(tuple(conditions), rule.decision)
