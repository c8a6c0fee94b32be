"""Learners that reason with probabilities: naive Bayes and Bayesian networks."""
