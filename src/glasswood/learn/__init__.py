"""Learners: functions from a typed table and options to a model."""
