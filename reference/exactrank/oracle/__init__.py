"""Test any implementation against the exact layer, and explain its mistake.

`check` tests a function and `check_estimator` a fitted estimator. Programs in other languages are
tested by the command `exactrank oracle check`.
"""

from exactrank.oracle.adapters.estimator import check_estimator
from exactrank.oracle.adapters.function import check
from exactrank.oracle.report import CheckFailedError, Counterexample, Report
from exactrank.oracle.strategies import distributions, ranking_pairs, rankings, relations

__all__ = [
    "CheckFailedError",
    "Counterexample",
    "Report",
    "check",
    "check_estimator",
    "distributions",
    "ranking_pairs",
    "rankings",
    "relations",
]
