"""A linear model as its equation in the user's units, in SQL, Python and JavaScript."""
