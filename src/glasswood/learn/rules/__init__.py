"""A tree simplified into a short, ordered list of rules, after Quinlan's C4.5rules."""

from glasswood.learn.rules.from_tree import simplify

__all__ = ["simplify"]
