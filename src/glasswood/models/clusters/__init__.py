"""Models whose classes are clusters: a hierarchy of tests, centres, or dense regions."""
