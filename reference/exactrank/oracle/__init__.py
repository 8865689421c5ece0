"""The oracle: test another implementation against the exact layer."""
