"""From ballots to each method's result."""
