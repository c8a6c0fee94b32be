"""Concept learning: the conjunctions that fit every example, and how many examples that takes."""
