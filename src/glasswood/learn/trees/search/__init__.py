"""The default tree's search: look ahead, find the best tree of each size, and refine it."""
