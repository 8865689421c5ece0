"""The kinds of input and of answer. Each owns all that the oracle knows about it."""
