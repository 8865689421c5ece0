"""From probabilities and relations to orders, for many rows at once, in floating point."""
