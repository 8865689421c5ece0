from fractions import Fraction as F

import exactrank as er
from tests.exact.examples import refused

P = er.Distribution({"a": F(1, 6), "b": F(1, 2), "c": F(1, 3)})


def test_costs_must_be_positive():
    with refused("cost … 'b' … 0"):
        er.sort_by_probability_over_cost(P, {"a": 1, "b": 0, "c": 1})
    with refused("cost … 'b' … -1"):
        er.sort_by_probability_over_cost(P, {"a": 1, "b": -1, "c": 1})


def test_conditioning_needs_a_known_label_that_may_be_wrong():
    with refused("'z'"):
        er.condition(P, without="z")
    with refused("'a' … 1"):
        er.condition(er.Distribution({"a": 1, "b": 0}), without="a")
