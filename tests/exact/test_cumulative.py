from fractions import Fraction as F

import pytest

from exactrank import CDistribution, Distribution, c_distribution
from tests.exact.examples import order, refused


def curve(*tenths):
    return CDistribution(F(t, 10) for t in tenths)


def test_the_order_is_partial():
    classifier, ranker, worse = curve(7, 8, 10), curve(5, 10, 10), curve(0, 8, 10)
    assert not classifier >= ranker
    assert not classifier <= ranker
    assert not classifier > ranker
    assert classifier > worse
    assert worse < ranker
    assert worse <= ranker
    assert not worse >= ranker
    assert ranker >= curve(5, 10, 10)
    assert not ranker > curve(5, 10, 10)


def test_a_curve_is_a_value():
    assert {curve(5, 10)} == {curve(5, 10)}
    assert curve(5, 10) != curve(4, 10)
    assert hash(curve(5, 10)) != hash(curve(4, 10))
    assert curve(10) != (1,)
    assert repr(curve(10)) == "CDistribution([Fraction(1, 1)])"


@pytest.mark.parametrize("tenths", [(), (-1, 10), (5, 9), (5, 11), (6, 5, 10)])
def test_a_curve_rises_to_one(tenths):
    shown = ", ".join(str(F(t, 10)) for t in tenths)
    with refused(f"[{shown}]"):
        curve(*tenths)


def test_sizes_must_agree_and_values_be_exact():
    with refused("1 … 2"):
        assert curve(10) >= curve(5, 10)
    with refused("2 … 1"):
        assert curve(5, 10) >= curve(10)
    with refused("[1, 2]"):
        c_distribution(Distribution.uniform([(order("a"), "a"), (order("ab"), "a")]))
    with refused("C(2) … float"):
        CDistribution([0, 1.0])
