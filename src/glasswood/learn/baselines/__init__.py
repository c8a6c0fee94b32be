"""The usual alternatives to a tree: linear models, kernel machines and multilayer perceptrons."""
