"""Data sets as tables: the cells of ARFF and CSV files, and their features and targets."""
