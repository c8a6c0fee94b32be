"""Estimators that follow scikit-learn's conventions. None holds an algorithm."""
