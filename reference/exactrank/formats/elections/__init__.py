"""Files of ballots that state their own layout, and what all readers of ballots share."""
