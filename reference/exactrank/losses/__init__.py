"""Losses between rankings, and between a ranking and its target labels."""
