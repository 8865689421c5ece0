"""The float path: base learners, ranking strategies and their evaluation, in numpy."""

from exactrank.learn.learners.forest import Forest
from exactrank.learn.learners.logistic import Logistic

__all__ = [
    "Forest",
    "Logistic",
]
