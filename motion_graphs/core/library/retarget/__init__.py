"""Motion from one skeleton onto another."""
