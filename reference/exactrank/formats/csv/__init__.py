"""CSV files, and all that is guessed about one: its delimiter, its header and its layout."""
