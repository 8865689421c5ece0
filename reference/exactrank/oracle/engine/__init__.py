"""Runs a check: plans the cases, asks them, and shrinks and explains a failure."""
