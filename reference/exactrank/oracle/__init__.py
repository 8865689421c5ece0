"""Test any implementation against the exact layer, and explain its mistake.

`check` tests a function, `check_estimator` a fitted estimator and `check_sampler` a source of
random rankings. Programs in other languages are tested by the command `exactrank oracle check`.
"""

from exactrank import moved
from exactrank.losses import LossName
from exactrank.oracle.adapters.check import check
from exactrank.oracle.adapters.estimator import check_estimator
from exactrank.oracle.adapters.sampler import check_sampler
from exactrank.oracle.operations import OperationName
from exactrank.oracle.report import CheckFailedError, Counterexample, Report
from exactrank.oracle.strategies import distributions, ranking_pairs, rankings, relations

__all__ = [
    "CheckFailedError",
    "Counterexample",
    "LossName",
    "OperationName",
    "Report",
    "check",
    "check_estimator",
    "check_sampler",
    "distributions",
    "ranking_pairs",
    "rankings",
    "relations",
]

moved.publish(__name__)
