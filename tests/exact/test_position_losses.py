from fractions import Fraction as F
from functools import partial

import pytest
import sympy

import exactrank as er
from tests.exact.examples import order, refused

PREDICTED = order("cadb")


@pytest.mark.parametrize(
    ("loss", "of_a_b_c_d"),
    [
        (er.position_error, [2, 4, 1, 3]),
        (er.normalized_position_error, [F(1, 3), 1, 0, F(2, 3)]),
        (partial(er.top_k, k=1), [1, 1, 0, 1]),
        (partial(er.top_k, k=2), [0, 1, 0, 1]),
        (partial(er.top_k, k=4), [0, 0, 0, 0]),
        (partial(er.weighted_position_error, weights=[-1, 2, 2, F(7, 2)]), [2, F(7, 2), -1, 2]),
        (partial(er.search_cost, costs={"a": 1, "b": 10, "c": 100, "d": 0}), [101, 111, 100, 101]),
    ],
)
def test_one_target_by_hand(loss, of_a_b_c_d):
    values = [loss(PREDICTED, target) for target in "abcd"]
    assert values == of_a_b_c_d
    assert {type(value) for value in values} <= {int, F}
    with refused("'z'"):
        loss(PREDICTED, "z")
    with refused("prediction … Ranking"):
        loss("cadb", "a")


@pytest.mark.parametrize(
    ("targets", "first", "last"),
    [("c", 0, 0), ("b", 3, 3), ("ab", 1, 2), ("dc", 0, 1), ("abcd", 0, 0), ("dd", 2, 2)],
)
def test_several_targets_by_hand(targets, first, last):
    assert er.first_target_error(PREDICTED, list(targets)) == first
    assert er.last_target_error(PREDICTED, list(targets)) == last


def test_weights_and_costs_may_be_symbols():
    u, v = sympy.symbols("u v")
    assert er.weighted_position_error(order("cab"), "a", [0, u, 1]) == u
    assert er.search_cost(order("bac"), "a", {"a": u, "b": v, "c": 1}) == u + v


@pytest.mark.parametrize(
    ("loss", "argument", "names"),
    [
        (er.top_k, 0, "k = 0 … 1..4"),
        (er.top_k, 5, "k = 5 … 1..4"),
        (er.top_k, 1.0, "k … int"),
        (er.weighted_position_error, [1, 2, 3], "weights … 4"),
        (er.weighted_position_error, [1, 2, 3, 4, 5], "weights … 4"),
        (er.weighted_position_error, dict.fromkeys(range(4), 1), "weights"),
        (er.weighted_position_error, [1, 5, 4, 6], "position 2 … 5 … 4"),
        (er.weighted_position_error, [1, 1.5, 4, 6], "position 2 … float"),
        (er.search_cost, [1, 1, 1, 1], "costs … mapping"),
        (er.search_cost, dict.fromkeys("abc", 1), "costs … 'd'"),
        (er.search_cost, dict.fromkeys("abcd", -1), "'a' … -1"),
        (er.search_cost, dict.fromkeys("abcd", 0.5), "'a' … float"),
    ],
)
def test_bad_parameters(loss, argument, names):
    with refused(names):
        loss(PREDICTED, "a", argument)


def test_one_label_and_no_target():
    assert er.position_error(order("a"), "a") == 1
    with refused("one label"):
        er.normalized_position_error(order("a"), "a")
    for loss in (er.first_target_error, er.last_target_error):
        with refused("targets"):
            loss(PREDICTED, [])
