from fractions import Fraction as F

import pytest
import sympy

from exactrank import Distribution, top_label_distribution
from tests.exact.examples import order, refused, uniform


def test_an_outcome_given_twice_adds_up():
    d = Distribution([("b", F(1, 2)), ("a", F(1, 6)), ("b", F(1, 3)), ("c", 0)])
    assert list(d.items()) == [("b", F(5, 6)), ("a", F(1, 6)), ("c", 0)]
    assert d.outcomes == ("b", "a", "c")
    assert (d.probability("a"), d.probability("z")) == (F(1, 6), 0)


def test_weights_are_normalised():
    expected = Distribution({"a": F(2, 3), "b": F(1, 3)})
    assert Distribution.from_weights({"a": 4, "b": 2, "c": 0}) == expected
    assert Distribution.from_weights([("a", F(1, 5)), ("b", F(1, 10))]) == expected
    assert Distribution.uniform("aba") == expected


def test_equality_ignores_order_and_impossible_outcomes():
    assert {Distribution({"a": 0, "b": 1})} == {Distribution({"b": 1})}
    assert Distribution({"a": 1}) != Distribution({"b": 1})
    assert Distribution.uniform("aab") != Distribution.uniform("abb")
    assert hash(Distribution({"a": 1})) != hash(Distribution({"b": 1}))
    assert Distribution({"a": 1}) != {"a": 1}
    assert repr(Distribution({"a": 1})) == "Distribution({'a': Fraction(1, 1)})"


@pytest.mark.parametrize(
    ("probabilities", "names"),
    [
        ({}, "sum … 0"),
        ({"a": F(1, 2), "b": F(2, 3)}, "7/6"),
        ([("a", F(3, 2)), ("a", F(-1, 2))], "P(a) … -1/2"),
        ({"a": 1.0}, "P(a) … float"),
        ({order("ab"): 1, order("abc"): 0}, "'c'"),
        ({order("ab"): 1, ("b", "a"): 0}, "Ranking … tuple"),
    ],
)
def test_bad_probabilities(probabilities, names):
    with refused(names):
        Distribution(probabilities)


@pytest.mark.parametrize(
    ("weights", "names"),
    [
        ({"a": -1}, "weight … -1"),
        ({"a": 0}, "weight"),
        ({"a": 0.5}, "weight … float"),
    ],
)
def test_bad_weights(weights, names):
    with refused(names):
        Distribution.from_weights(weights)


def test_symbols_need_not_sum_to_one():
    p = sympy.Symbol("p")
    assert Distribution({"a": p, "b": F(1, 2)}).probability("a") == p


def test_the_top_label_distribution_lists_every_label_sorted():
    top = top_label_distribution(uniform("cab", "cba", "acb"))
    assert list(top.items()) == [("a", F(1, 3)), ("b", 0), ("c", F(2, 3))]


def test_labels_that_cannot_be_sorted_keep_the_first_ranking_s_order():
    assert top_label_distribution(uniform(["z", 1], [1, "z"])).outcomes == ("z", 1)


def test_only_rankings_have_a_top_label():
    with refused("outcome … Ranking … str"):
        top_label_distribution(Distribution({"a": 1}))
