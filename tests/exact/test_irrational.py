"""The bounds of an irrational result enclose it, by SymPy's arithmetic at far greater precision."""

import math
import pickle
from fractions import Fraction as F
from itertools import combinations, product

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactrank import Irrational, LimitError
from exactrank.irrational import discounted, over_root
from tests.exact.examples import refused

SIZES = st.sampled_from([1, F(1, 7), 10**40, F(1, 10**40)])
GAINS = st.lists(
    st.builds(lambda n, size: n * size, st.integers(0, 3), SIZES), min_size=1, max_size=9
)


def assert_encloses(number, expression, digits):
    value = F(str(sympy.N(expression, 250)))
    if isinstance(number, Irrational):
        lower, upper = number.bounds(digits)
        assert lower <= value <= upper <= lower + F(1, 10**digits)
        assert float(number) == float(value)
        number = F(str(sympy.N(number.sympy(), 250)))
    assert abs(number - value) <= abs(value) / 10**200


def plain_sum(gains):
    return sum(sympy.Rational(g) * sympy.log(2) / sympy.log(i) for i, g in enumerate(gains, 2))


@given(st.integers(-9, 9), st.integers(1, 30), SIZES, st.integers(0, 60))
def test_a_root(numerator, radicand, size, digits):
    expected = numerator / sympy.sqrt(sympy.Rational(radicand * size))
    number = over_root(numerator, radicand * size)
    assert isinstance(number, F) == expected.is_rational
    assert_encloses(number, expected, digits)


@given(GAINS, st.just([1]) | GAINS.filter(any), st.integers(0, 60))
def test_a_ratio_of_discounted_sums(gains, ideal, digits):
    assert_encloses(discounted(gains, ideal), plain_sum(gains) / plain_sum(ideal), digits)


def test_a_rational_result_is_a_fraction():
    assert discounted([3, 0, 1, 0, 0, 0, 1]) == 3 + F(1, 2) + F(1, 3)
    assert discounted([2, 4, 0, 6], [1, 2, 0, 3]) == 2
    assert discounted([0, 1], [0, 0, 0, 0, 0, 0, 0, 1]) == 2  # log 9 = 2 log 3
    assert discounted([0, 0], [1, 1]) == 0


def test_an_irrational_is_a_value():
    assert {over_root(1, 2), pickle.loads(pickle.dumps(over_root(2, 8)))} == {over_root(3, 18)}
    assert over_root(1, 2) not in (over_root(-1, 2), math.sqrt(0.5))
    assert discounted([2, 2], [4, 2]) == discounted([1, 1], [2, 1]) != discounted([1, 1], [3, 1])
    assert repr(over_root(-1, 2)) == "<Irrational: about -0.707106781187>"


def test_one_number_in_two_forms_is_equal_and_compares():
    # NDCG with one of two relevant labels second, and with the only one fifth: log 2 / log 6.
    second, fifth = discounted([0, 1], [1, 1]), discounted([0, 0, 0, 0, 1])
    assert len({second, fifth}) == 1
    assert second <= fifth <= second
    assert not second < fifth


def test_numbers_are_equal_just_where_their_digits_are():
    gains = [[a, b, 0, 0, c, 0, 0, 0, 0, 0, d] for a, b, c, d in product((0, 1), repeat=4)]
    ideals = ([1], [1, 1], [1, 2], [0, 1, 0, 0, 1], [1, 0, 0, 0, 1])
    numbers = [discounted(top, bottom) for top, bottom in product(gains, ideals)]
    digits = [(x, float(x), hash(x)) for x in numbers if isinstance(x, Irrational)]
    for (x, rough_x, hash_x), (y, rough_y, hash_y) in combinations(digits, 2):
        assert (x == y and hash_x == hash_y) if rough_x == rough_y else x != y


@pytest.mark.parametrize(
    ("digits", "names", "kind"),
    [
        (-1, "0 or more", ValueError),
        (1.5, "must be an int", TypeError),
        (10**6, "limit", LimitError),
    ],
)
def test_bad_digits(digits, names, kind):
    with refused(names, kind):
        over_root(1, 2).bounds(digits)


def test_comparisons_are_exact_however_close():
    root, hair = over_root(2, 2), F(1, 10**100)
    lower, upper = root.bounds(100)
    assert lower < root < upper < root.bounds(0)[1]
    assert over_root(2, 2 + hair) < root <= root < math.sqrt(2)  # the float is rounded up
    assert root >= discounted([0, 1]) > 0 > over_root(-1, 2)
    assert not root > root
    assert not root >= math.nan
    assert sorted([root, 1, F(3, 2)]) == [1, root, F(3, 2)]
