"""Fuzzy trees: conditions that hold by degrees, and rules that all have their say."""
