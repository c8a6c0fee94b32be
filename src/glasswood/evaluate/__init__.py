"""Honest scores for any model or fitting procedure."""
