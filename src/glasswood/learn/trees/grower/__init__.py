"""The one grower. `presort` lays a table out, `driver.grow` runs the kernels on it, `assemble` makes the tree."""
