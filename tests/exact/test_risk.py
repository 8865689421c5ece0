from fractions import Fraction as F
from functools import partial

import pytest
import sympy

import exactrank as er
from tests.exact.examples import order, orders, refused, uniform


def test_the_loss_gets_the_prediction_first():
    def true_position_of_predicted_top(predicted, true):
        return true.position(predicted.order[0])

    assert er.expected_loss(uniform("bca"), true_position_of_predicted_top, order("abc")) == 3


def test_every_minimiser_is_returned():
    assert orders(er.risk_minimizers(uniform("cab", "abc", "bca"), er.kendall)) == [
        *("abc", "bca", "cab")
    ]


def test_outcomes_may_be_labels_or_sets_of_them():
    classes = er.Distribution.uniform("bbc")
    assert orders(er.risk_minimizers(classes, er.position_error, labels="abc")) == ["bca"]
    sets = er.Distribution.uniform([frozenset("bc")])
    assert orders(er.risk_minimizers(sets, er.last_target_error, labels="cba")) == ["cba", "bca"]
    with refused("labels=..."):
        er.risk_minimizers(classes, er.position_error)


def test_risk_is_generic_in_its_scalar():
    p, q = sympy.symbols("p q")
    d = er.Distribution({order("abc"): p, order("cab"): q})
    assert er.expected_loss(d, er.kendall, order("bac")) == p + 3 * q
    with refused("risk"):
        er.risk_minimizers(d, er.kendall)
    with refused("loss … 0.5"):
        er.expected_loss(d, lambda *_: 0.5, order("abc"))


def test_factorial_work_is_refused_at_once():
    two = uniform("abc", "cba")
    assert er.risk_minimizers(two, er.kendall, max_evaluations=12).count == 6
    with refused("12 … 11 … max_evaluations", er.LimitError):
        er.risk_minimizers(two, er.kendall, max_evaluations=11)
    with refused("5,000,000 … max_evaluations", er.LimitError):
        er.risk_minimizers(uniform(range(30)), er.kendall)


def test_a_raised_limit_admits_more_labels():
    def first_evaluation(*_):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        er.risk_minimizers(uniform(range(11)), first_evaluation, max_evaluations=10**8)


def test_ties_are_averaged_and_not_broken_by_index():
    optima = er.sort_by_probability(er.Distribution.uniform("aabbc"))
    assert er.mean_over_ties(optima, partial(er.top_k, k=1), "a") == F(1, 2)
    assert er.mean_over_ties(optima, er.position_error, "a") == F(3, 2)
    with refused("2 … 1 … max_evaluations", er.LimitError):
        er.mean_over_ties(optima, er.position_error, "a", max_evaluations=1)
