"""The float path: base learners, ranking strategies and their evaluation, in numpy."""

from exactrank.learn.learners.c45 import C45
from exactrank.learn.learners.forest import Forest
from exactrank.learn.learners.logistic import Logistic
from exactrank.learn.learners.naive_bayes import NaiveBayes
from exactrank.learn.learners.ripper import Ripper
from exactrank.learn.learners.stump import Stump
from exactrank.learn.rpc import RPC, OneVsOne, TopLabels
from exactrank.learn.scoring import scorer
from exactrank.learn.strategies import PR, RIC, RICP
from exactrank.learn.validation.evaluation import Evaluation, evaluate

__all__ = [
    "C45",
    "PR",
    "RIC",
    "RICP",
    "RPC",
    "Evaluation",
    "Forest",
    "Logistic",
    "NaiveBayes",
    "OneVsOne",
    "Ripper",
    "Stump",
    "TopLabels",
    "evaluate",
    "scorer",
]
