"""The commands that test other implementations."""
