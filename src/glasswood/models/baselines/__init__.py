"""Linear models, kernel machines and perceptrons, which share one encoding of a table as numbers."""
