"""Agents: a table of action values, and the small tree that stands for its policy."""
