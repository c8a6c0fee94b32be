"""The tagger: text to features, features to margins, margins to ranked and calibrated suggestions."""
