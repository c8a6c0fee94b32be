"""Concepts: conjunctions of conditions, one or all of those that fit the examples."""
