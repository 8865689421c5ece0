"""The estimators that rank labels, and the models that they train."""
