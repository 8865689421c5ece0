"""The command line: a module for each group of commands, and the parts that they share."""
