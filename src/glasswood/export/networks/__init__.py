"""A Bayesian network as BIF, as DOT and as a picture."""
