"""Parametric distributions over rankings."""
