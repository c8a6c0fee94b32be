"""Divisive clustering: a tree whose leaves are the clusters."""
