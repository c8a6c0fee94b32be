"""The multi-label tree, and forests of them."""
