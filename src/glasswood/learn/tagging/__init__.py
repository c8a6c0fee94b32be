"""Learning a tagger, at once or as documents arrive."""
