"""Python refuses to print a number of over 4,300 digits. A repr or a names abridges it."""

import re
from fractions import Fraction as F

import pytest

import exactrank as er
from exactrank.errors import shown
from tests.exact.examples import order
from tests.fast.instances import from_upper

HUGE = 7 * 10**5000 + 1
TINY, AB = F(1, HUGE), order("ab")
ABRIDGED = "700000000000...(5,001 digits)"


def test_only_a_number_that_is_too_long_is_abridged():
    assert shown(10**4299) == "1" + "0" * 4299
    assert shown(10**4300) == "100000000000...(4,301 digits)"
    assert shown(1 - 10**4301) == "-999999999999...(4,301 digits)"
    assert (shown(TINY), shown(F(HUGE))) == (f"1/{ABRIDGED}", ABRIDGED)
    assert shown(TINY, repr) == f"Fraction(1, {ABRIDGED})"


@pytest.mark.parametrize(
    "make",
    [
        lambda: er.Distribution({"a": TINY, "b": 1 - TINY}),
        lambda: er.Relation.from_pairs({("a", "b"): TINY}),
        lambda: er.CDistribution([TINY, 1]),
        lambda: er.kemeny_search(from_upper(2, lambda a, b: TINY)),
    ],
)
def test_a_repr(make):
    assert ABRIDGED in repr(make())


@pytest.mark.parametrize(
    "call",
    [
        lambda: er.Distribution({"a": TINY}),
        lambda: er.Distribution({"a": -TINY}),
        lambda: er.Distribution.from_weights({"a": -HUGE}),
        lambda: er.Relation("ab", [[0, HUGE], [0, 0]]),
        lambda: er.Relation("ab", [[0, TINY], [TINY, 0]]),
        lambda: er.Ranking.from_positions([HUGE]),
        lambda: er.Ranking.from_positions([TINY]),
        lambda: er.CDistribution([TINY]),
        lambda: er.position_error(AB, HUGE),
        lambda: er.top_k(AB, "a", HUGE),
        lambda: er.weighted_position_error(AB, "a", [HUGE, TINY]),
        lambda: er.search_cost(AB, "a", {"a": -TINY, "b": 1}),
        lambda: er.PlackettLuce({"a": -TINY}),
        lambda: er.Mallows(AB, HUGE),
        lambda: er.Mallows(AB, 1).sample(-HUGE, seed=0),
        lambda: er.kemeny_search(from_upper(2, lambda a, b: 1), time_limit=-HUGE),
    ],
)
def test_a_message(call):
    with pytest.raises(er.InvalidInputError, match=re.escape(ABRIDGED)):
        call()
