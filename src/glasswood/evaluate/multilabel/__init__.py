"""Scores for sets and rankings of labels."""
