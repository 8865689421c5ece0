"""The base learners, and their names on the command line."""

from collections.abc import Callable

from exactrank.learn.learners.base import Baseline, Classifier
from exactrank.learn.learners.c45 import C45
from exactrank.learn.learners.forest import Forest
from exactrank.learn.learners.logistic import Logistic
from exactrank.learn.learners.naive_bayes import NaiveBayes
from exactrank.learn.learners.neighbours import Neighbours
from exactrank.learn.learners.ripper import Ripper
from exactrank.learn.learners.stump import Stump

LEARNERS: dict[str, Callable[..., Classifier]] = {
    "ripper": Ripper,
    "c45": C45,
    "logistic": Logistic,
    "forest": Forest,
    "stump": Stump,
    "naive-bayes": NaiveBayes,
    "knn": Neighbours,
    "constant": Baseline,
}
