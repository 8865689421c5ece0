"""The commands that run the published experiments."""
