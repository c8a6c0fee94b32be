"""One grower, and the recipes that make ID3, C4.5, CART and the default tree of it."""
