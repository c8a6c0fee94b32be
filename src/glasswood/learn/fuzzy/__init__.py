"""Fuzzy trees: from columns to terms, and from terms to a tree."""
