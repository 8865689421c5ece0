"""Reading and writing: data sets, ballots, and the JSON spellings of the value types."""
