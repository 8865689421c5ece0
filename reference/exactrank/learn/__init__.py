"""The float path: base learners, ranking strategies and their evaluation, in numpy."""
