"""Exports particular to one family of models, in a module named after it."""
