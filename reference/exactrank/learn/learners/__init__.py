"""The base learners, and their names on the command line."""

from collections.abc import Callable

from exactrank.learn.classifier import Classifier

LEARNERS: dict[str, Callable[..., Classifier]] = {}
