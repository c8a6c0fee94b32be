"""Discrete Bayesian networks: the graph, its tables, and exact inference."""
