"""Environments: grid files, logs, the built-in ones and Gymnasium's."""
