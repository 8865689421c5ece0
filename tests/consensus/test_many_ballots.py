"""Counting in numpy agrees with the definitions, on both sides of each switch."""

from fractions import Fraction
from itertools import islice, permutations
from random import Random

import numpy as np
import pytest
import sympy

import exactrank as er
from exactrank import Ballot, Distribution, InvalidInputError, Profile, Ranking, spec
from exactrank.fast import counting, elections, risk
from exactrank.formats import ballot_relation

VOTERS = {
    "one each": [1],
    "some": [0, 1, 2, 255, 256],
    "all that int64 holds": None,
    "one more": None,
    "far past int64": [1, 2**63, 10**30],
}


def drawn(rng, m, longest, ties):
    named, tiers = rng.sample(range(m), rng.randint(0, longest) if ties else longest), [()]
    for a in named:
        tiers += [()] * (not ties or rng.random() < 0.6)
        tiers[-1] += (a,)
    return tuple(tiers if ties else tiers[1:])


def profile_of(m, n, longest, ties=True, voters="some"):
    rng = Random(n)
    counts = [rng.choice(VOTERS[voters] or [1]) for _ in range(n)]
    if VOTERS[voters] is None:
        counts[0] += 2**63 - n - (voters != "one more")
    ballots = tuple(Ballot(drawn(rng, m, longest, ties), count) for count in counts)
    return Profile(tuple(map(str, range(m))), ballots)


@pytest.fixture(params=["dense", "by length"])
def numpy_counts(request, monkeypatch):
    monkeypatch.setattr(elections, "MANY_BALLOTS", 1)
    monkeypatch.setattr(counting, "DENSE_ADVANTAGE", 10**6 * (request.param == "dense"))
    monkeypatch.setattr(counting, "CELLS_A_BLOCK", 100)


@pytest.mark.parametrize("unranked", ["unknown", "last"])
@pytest.mark.parametrize("voters", VOTERS)
@pytest.mark.parametrize(("n", "ties"), [(64, False), (65, True)])
def test_each_way_to_count(numpy_counts, monkeypatch, n, ties, voters, unranked):
    profile = profile_of(5, n, 5, ties, voters)
    with monkeypatch.context() as patch:
        patch.delattr(elections, "_count_few")
        for name in "tally", "borda_scores", "ballot_copeland":
            found = getattr(er, name)(profile, unranked=unranked)
            assert found == getattr(spec, name)(profile, unranked=unranked)
        compared = ballot_relation(profile, unranked=unranked, shares="compared")
    monkeypatch.setattr(elections, "MANY_BALLOTS", 10**6)
    assert compared == ballot_relation(profile, unranked=unranked, shares="compared")
    scores = er.borda_scores(profile, unranked=unranked, shares="compared")
    assert scores == {a: profile.voters * s for a, s in spec.weighted_votes(compared).items()}


@pytest.mark.parametrize(
    ("m", "n", "longest"),
    [(4, 1999, 4), (4, 2000, 4), (20, 2000, 2), (21, 2000, 2), (256, 2000, 3), (257, 2000, 3)],
)
def test_the_switches_as_they_stand(m, n, longest):
    profile = profile_of(m, n, longest, ties=longest != 2)
    found = er.tally(profile)
    assert found == spec.tally(profile)
    assert {type(count) for row in found for count in row} == {int}


@pytest.mark.parametrize(
    ("ballot", "named"),
    [
        (Ballot(((0,), (0,)), 1), r"\[0, 0\]"),
        (Ballot(((1, 1),), 1), r"\[1, 1\]"),
        (Ballot(((3,),), 1), r"\[3\]"),
        (Ballot(((-1,),), 1), r"\[-1\]"),
        (Ballot(((1.0,),), 1), "1.0"),
        (Ballot((0, 1), 1), r"\(0, 1\)"),
        (Ballot(((0,),), -1), "-1"),
        (Ballot(((0,),), 1.5), "1.5"),
        (((0,),), "tuple"),
    ],
)
def test_one_bad_ballot_among_many_is_named(numpy_counts, ballot, named):
    good = profile_of(3, 5, 3)
    with pytest.raises(InvalidInputError, match=named):
        er.tally(Profile(good.labels, (*good.ballots, ballot)))


def test_numpy_integers_do_not_overflow(numpy_counts):
    orders = permutations(np.arange(3, dtype=np.int8))
    ballots = tuple(Ballot(tuple(zip(order)), np.int64(2**62)) for order in orders)
    assert er.tally(Profile(tuple("abc"), ballots))[0] == [0, 3 * 2**62, 3 * 2**62]


@pytest.mark.parametrize("n", [1999, 2000])
def test_marginals_on_both_sides_of_the_switch(n):
    rankings = map(Ranking.from_order, islice(permutations(["g", 1, (2,), "c", 0, 2.5, "a"]), n))
    distribution = Distribution.from_weights((x, k % 3) for k, x in enumerate(rankings))
    found, expected = er.marginals(distribution), spec.marginals(distribution)
    assert (found.labels, found.matrix) == (expected.labels, expected.matrix)


@pytest.mark.parametrize(
    "p", [Fraction(1, 2**63 - 1), Fraction(1, 2**63), Fraction(7, 10**40), 0, sympy.Symbol("p")]
)
def test_marginals_of_any_probabilities(monkeypatch, p):
    monkeypatch.setattr(risk, "MANY_BALLOTS", 1)
    distribution = Distribution({Ranking.from_order("bca"): p, Ranking.from_order("abc"): 1 - p})
    assert er.marginals(distribution) == spec.marginals(distribution)
