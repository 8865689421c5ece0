"""Ranking procedures: from pairwise or class probabilities to every best ranking."""
