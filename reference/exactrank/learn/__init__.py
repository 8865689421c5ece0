"""The float path: base learners, ranking strategies and their evaluation, in numpy."""

from exactrank import moved
from exactrank.learn.fitting.mallows import MallowsFit, fit_mallows
from exactrank.learn.fitting.plackett_luce import (
    NoEstimateError,
    PlackettLuceFit,
    fit_plackett_luce,
)
from exactrank.learn.learners.base import Baseline
from exactrank.learn.learners.c45 import C45
from exactrank.learn.learners.forest import Forest
from exactrank.learn.learners.logistic import Logistic
from exactrank.learn.learners.naive_bayes import NaiveBayes
from exactrank.learn.learners.neighbours import Neighbours
from exactrank.learn.learners.ripper import Ripper
from exactrank.learn.learners.stump import Stump
from exactrank.learn.rankers.base import Prediction, Ranker
from exactrank.learn.rankers.from_classes import PR, RIC, RICP
from exactrank.learn.rankers.orders import exact_relation
from exactrank.learn.rankers.pair_models import PairModel
from exactrank.learn.rankers.pairwise import RPC, OneVsOne, TopLabels
from exactrank.learn.rankers.saved import load_model, save_model
from exactrank.learn.scoring import Scorer, ranking_score, scorer
from exactrank.learn.validation.evaluation import Evaluation, evaluate

__all__ = [
    "C45",
    "PR",
    "RIC",
    "RICP",
    "RPC",
    "Baseline",
    "Evaluation",
    "Forest",
    "Logistic",
    "MallowsFit",
    "NaiveBayes",
    "Neighbours",
    "NoEstimateError",
    "OneVsOne",
    "PairModel",
    "PlackettLuceFit",
    "Prediction",
    "Ranker",
    "Ripper",
    "Scorer",
    "Stump",
    "TopLabels",
    "evaluate",
    "exact_relation",
    "fit_mallows",
    "fit_plackett_luce",
    "load_model",
    "ranking_score",
    "save_model",
    "scorer",
]

moved.publish(__name__)
