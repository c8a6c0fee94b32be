"""The one grower: `presort` lays a table out, `driver` runs the kernels, `assemble` makes the tree."""
