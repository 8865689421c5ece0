"""What can be checked: a function, an estimator or a program."""
