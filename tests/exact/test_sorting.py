from fractions import Fraction as F
from functools import partial

from hypothesis import given
from hypothesis import strategies as st

import exactrank as er
from tests.exact.examples import orders, refused

P = er.Distribution({"a": F(1, 6), "b": F(1, 2), "c": F(1, 3)})


def by_label(least):
    values = st.lists(st.integers(least, 3), min_size=4, max_size=4).filter(any)
    return values.map(lambda numbers: dict(zip("abcd", numbers, strict=True)))


@given(by_label(0).map(er.Distribution.from_weights), by_label(1))
def test_sorting_gives_the_minimisers(p, costs):
    best = partial(er.risk_minimizers, p, labels="abcd")
    assert orders(er.sort_by_probability(p)) == orders(best(er.position_error))
    assert orders(er.sort_by_probability_over_cost(p, costs)) == orders(
        best(partial(er.search_cost, costs=costs))
    )


def test_costs_must_be_positive():
    with refused("the cost of label 'b' is 0"):
        er.sort_by_probability_over_cost(P, {"a": 1, "b": 0, "c": 1})
    with refused("the cost of label 'b' is negative"):
        er.sort_by_probability_over_cost(P, {"a": 1, "b": -1, "c": 1})


def test_equation_19_by_hand():
    assert list(er.condition(P, without="c").items()) == [("a", F(1, 4)), ("b", F(3, 4))]


def test_conditioning_needs_a_known_label_that_may_be_wrong():
    with refused("label 'z' is not in the distribution"):
        er.condition(P, without="z")
    with refused("label 'a' has probability 1"):
        er.condition(er.Distribution({"a": 1, "b": 0}), without="a")
