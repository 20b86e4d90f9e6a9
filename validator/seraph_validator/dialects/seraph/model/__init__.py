"""A Seraph package as values, and what Seraph derives from them."""
