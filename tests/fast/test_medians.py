from itertools import islice, permutations
from math import factorial
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from exactrank import (
    Distribution,
    InexactError,
    LimitError,
    Ranking,
    all_rankings,
    expected_loss,
    footrule,
    footrule_median,
    hamming,
    hamming_median,
    risk_minimizers,
)
from exactrank.fast.assignment import cheapest_assignments

BOTH = pytest.mark.parametrize(
    ("median", "loss"), [(footrule_median, footrule), (hamming_median, hamming)]
)


@st.composite
def distributions(draw):
    orders = st.permutations("abcde"[: draw(st.integers(1, 5))]).map(Ranking.from_order)
    weights = st.sampled_from([1, 1, 2, 10**30, 10**30 + 1])
    return Distribution.from_weights(draw(st.lists(st.tuples(orders, weights), min_size=1)))


@BOTH
@given(distributions())
def test_the_median_is_every_minimiser_of_the_risk(median, loss, distribution):
    found, expected = median(distribution), list(risk_minimizers(distribution, loss))
    assert [r for r in all_rankings(found.labels) if r in found] == expected
    assert list(median(distribution)) == expected
    assert median(distribution).count == len(expected)


@given(st.integers(0, 10**6), st.integers(1, 9))
def test_every_cheapest_assignment_is_found(seed, spread):
    rng = Random(seed)
    costs = [[rng.randint(0, spread) for _ in range(6)] for _ in range(6)]
    totals = {o: sum(costs[p][a] for p, a in enumerate(o)) for o in permutations(range(6))}
    least = min(totals.values())
    found = cheapest_assignments(range(6), costs, 2**6)
    assert found.count == list(totals.values()).count(least)
    assert [r.order for r in found] == [order for order in totals if totals[order] == least]


@BOTH
def test_many_labels_against_scipy(median, loss):
    m, rng = 60, Random(0)
    ballots = [Ranking.from_order(rng.sample(range(m), m)) for _ in range(4)]
    charge = abs if loss is footrule else bool
    costs = [
        [sum(charge(ballot.position(a) - p) for ballot in ballots) for a in range(m)]
        for p in range(1, m + 1)
    ]
    theirs = Ranking.from_order(linear_sum_assignment(costs)[1].tolist())
    distribution = Distribution.uniform(ballots)
    optima = median(distribution)
    assert theirs in optima
    assert theirs.reversed() not in optima
    risks = {expected_loss(distribution, loss, r) for r in islice(optima, 30)}
    assert risks == {expected_loss(distribution, loss, theirs)}


def test_a_ballot_and_its_reverse_tie_in_known_numbers():
    ballot = Ranking.from_order(range(8))
    both = Distribution.uniform([ballot, ballot.reversed()])
    # Labels a and 7 - a share two places under Hamming. Under footrule each label may stand
    # anywhere between them, which from the middle outwards also leaves it two places.
    assert hamming_median(both).count == footrule_median(both).count == 2**4


def test_membership_works_where_counting_is_past_the_budget():
    shifts = Distribution.uniform(Ranking.from_order([*range(k, 8), *range(k)]) for k in range(8))
    assert hamming_median(shifts).count == footrule_median(shifts).count == factorial(8)
    for median in (footrule_median, hamming_median):
        optima = median(shifts, max_subsets=100)
        with pytest.raises(LimitError, match="max_subsets"):
            _ = optima.count
        assert Ranking.from_order([3, 1, 4, 0, 5, 2, 6, 7]) in optima


def test_symbols_are_refused():
    from sympy import Symbol

    p, ballot = Symbol("p"), Ranking.from_order("ab")
    with pytest.raises(InexactError, match="probability"):
        footrule_median(Distribution({ballot: p, ballot.reversed(): 1 - p}))
