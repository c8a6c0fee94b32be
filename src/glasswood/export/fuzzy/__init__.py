"""Fuzzy models as code. `form.py` lowers them, and each language prints that."""
