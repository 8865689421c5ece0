"""Kemeny's rule: a table over subsets for small cycles, and a certified search for large ones."""
