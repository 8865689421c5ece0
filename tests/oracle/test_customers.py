"""The library's own float path, SciPy and SymPy, checked through the public call."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sympy.combinatorics import Permutation

from exactrank import InvalidInputError
from exactrank.learn import RICP, NaiveBayes, OneVsOne, Stump
from exactrank.learn.rankers.orders import (
    couple,
    hard_votes,
    kemeny_orders,
    ric_p_orders,
    soft_votes,
)
from exactrank.learn.ties import TieBreaker
from exactrank.oracle import CheckFailedError, check, check_estimator


@pytest.mark.parametrize(
    ("function", "op"), [(stats.kendalltau, "kendall_tau"), (stats.spearmanr, "spearman_rho")]
)
def test_scipy_needs_no_adapter(function, op):
    assert check(function, op, rankings="positions", arrays=True, max_labels=2345).cases > 600


def between(predicted, true):
    return Permutation(predicted) * ~Permutation(true)


SYMPY = {
    "kendall": lambda a, b: between(a, b).inversions(),
    "cayley": lambda a, b: len(a) - between(a, b).cycles,
    "hamming": lambda a, b: between(a, b).length(),
    "zero_one": lambda a, b: not between(a, b).is_Identity,
    "footrule": lambda a, b: (~Permutation(a)).get_positional_distance(~Permutation(b)),
}


@pytest.mark.parametrize("op", SYMPY)
def test_sympy_agrees(op):
    assert check(SYMPY[op], op, arithmetic="exact", max_labels=33).cases > 600


def coins(relations):
    return TieBreaker.for_rows(0, np.arange(len(relations)))


@pytest.mark.parametrize(
    ("op", "function", "returns", "largest"),
    [
        ("coupling", couple, "ranking", 33),
        ("ric_p", lambda r: ric_p_orders(r, coins(r)), "ranking", 12),
        ("kemeny", lambda r: kemeny_orders(r, coins(r)), "ranking", 8),
        ("weighted_voting", soft_votes, "scores", 17),
        ("copeland", hard_votes, "scores", 17),
    ],
)
def test_the_float_path_agrees(op, function, returns, largest):
    report = check(function, op, arrays=True, batched=True, returns=returns, max_labels=largest)
    assert report.largest == largest


@pytest.mark.parametrize(
    ("estimator", "op"),
    [
        (RICP(NaiveBayes()), "ric_p"),
        (RICP(Stump()), "ric_p"),
        (OneVsOne(Stump(), votes="soft"), "weighted_voting"),
        (OneVsOne(Stump(), votes="soft", loss="kendall"), "kemeny"),
        (OneVsOne(NaiveBayes()), "copeland"),
    ],
    ids=repr,
)
def test_the_estimators_rank_as_their_own_relations_allow(estimator, op):
    rng = np.random.default_rng(0)
    y = rng.integers(5, size=100)
    X = rng.normal(size=(100, 3)) + rng.normal(size=(5, 3))[y]
    estimator.fit(X, np.array(list("vwxyz"))[y])
    report = check_estimator(estimator, X[:30], op)
    assert (report.cases, report.largest) == (30, 5)


def fixed(relations, rankings, classes="abc"):
    return SimpleNamespace(
        classes_=list(classes),
        predict_relation=lambda X: np.array(relations),
        predict_ranking=lambda X: np.array([list(ranking) for ranking in rankings]),
    )


NOT_ONE_SORT = [[0, 0.9, 0.6], [0.1, 0, 0.6], [0.4, 0.4, 0]]
DRAWN = [[0.5] * 3] * 3


def test_a_wrong_estimator_is_shown_its_row_and_its_mistake():
    check_estimator(fixed([DRAWN, NOT_ONE_SORT], ["cba", "abc"]), None, "ric_p")
    with pytest.raises(CheckFailedError, match=r"(?s)round 2.*one coupling.*this is row 1"):
        check_estimator(fixed([DRAWN, NOT_ONE_SORT], ["cba", "acb"]), None, "ric_p")
    with pytest.raises(CheckFailedError, match="not a ranking"):
        check_estimator(fixed([DRAWN], ["aab"]), None, "ric_p")
    with pytest.raises(CheckFailedError, match="no case was checked"):
        check_estimator(fixed([], []), None, "ric_p")


def test_an_estimator_must_answer_for_every_row():
    with pytest.raises(InvalidInputError, match="X has 2 rows"):
        check_estimator(fixed([DRAWN], ["abc"]), np.zeros((2, 1)), "ric_p")


def test_a_relation_as_a_frame_is_read_by_its_labels():
    estimator = fixed([], ["ab"], "ab")
    frame = pd.DataFrame([[0, 0.9], [0.1, 0]], index=["b", "a"], columns=["b", "a"])
    estimator.predict_relation = lambda X: [frame]
    with pytest.raises(CheckFailedError):
        check_estimator(estimator, None, "kemeny")


def test_the_lower_triangle_may_be_off_by_a_millionth_and_no_more():
    check_estimator(fixed([[[0, 0.7], [0.3 + 9e-7, 0]]], ["ab"], "ab"), None, "kemeny")
    with pytest.raises(InvalidInputError, match=r"row 0, labels 'a' and 'b'.*not reciprocal"):
        check_estimator(fixed([[[0, 0.7], [0.3 + 11e-7, 0]]], ["ab"], "ab"), None, "kemeny")


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (RICP(Stump()), "must be fitted"),
        (fixed([[[0]]], ["a"], "a"), "two or more"),
        (fixed([DRAWN], ["abd"]), "labels of classes_"),
        (fixed([DRAWN], ["ab"], "ab"), "2 × 2"),
        (fixed([DRAWN], ["abc", "abc"]), "as many matrices"),
        (fixed([[[0, np.nan], [np.nan, 0]]], ["ab"], "ab"), "not a finite number"),
        (fixed([[[0, 2], [-1, 0]]], ["ab"], "ab"), "outside"),
    ],
)
def test_outputs_that_have_no_meaning_are_refused(estimator, cause):
    with pytest.raises(InvalidInputError, match=cause):
        check_estimator(estimator, None, "ric_p")
