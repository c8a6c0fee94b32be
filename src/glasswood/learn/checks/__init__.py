"""Checks on a training table. Each gives findings in plain words, with the remedy."""

from glasswood.learn.checks.identifiers import set_aside as set_aside
