"""Naive Bayes: sums over the training rows, and the factors that follow from them."""
