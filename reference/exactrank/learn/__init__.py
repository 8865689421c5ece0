"""The float path: base learners, ranking strategies and their evaluation, in numpy."""

from exactrank.learn.evaluation import Evaluation, evaluate
from exactrank.learn.learners.forest import Forest
from exactrank.learn.learners.logistic import Logistic
from exactrank.learn.rpc import RPC, OneVsOne, TopLabels
from exactrank.learn.scoring import scorer
from exactrank.learn.strategies import PR, RIC, RICP

__all__ = [
    "PR",
    "RIC",
    "RICP",
    "RPC",
    "Evaluation",
    "Forest",
    "Logistic",
    "OneVsOne",
    "TopLabels",
    "evaluate",
    "scorer",
]
