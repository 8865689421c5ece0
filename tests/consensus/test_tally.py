from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactrank import Distribution, InvalidInputError, Ranking, marginals
from exactrank.formats import Ballot, Profile, ballot_distribution, ballot_relation

NAMES = ("d", "b", "a", "c")


@st.composite
def ballots(draw):
    places = draw(st.lists(st.none() | st.integers(0, 3), min_size=4, max_size=4))
    tiers = (tuple(a for a, place in enumerate(places) if place == k) for k in range(4))
    return Ballot(tuple(filter(None, tiers)), draw(st.sampled_from([1, 2, 3, 255, 10**30])))


def vote(ballot, a, b, unranked):
    place = {x: k for k, tier in enumerate(ballot.tiers) for x in tier}
    if unranked == "unknown" and not (a in place and b in place):
        return Fraction(1, 2)
    first, second = place.get(a, 9), place.get(b, 9)
    return Fraction(1, 2) if first == second else int(first < second)


@given(st.lists(ballots(), min_size=1, max_size=5), st.sampled_from(["unknown", "last"]))
def test_the_relation_is_the_mean_vote(cast, unranked):
    profile = Profile(NAMES, tuple(cast))
    relation = ballot_relation(profile, unranked=unranked)
    assert relation.labels == NAMES
    for a, b in permutations(range(4), 2):
        votes = sum(ballot.voters * vote(ballot, a, b, unranked) for ballot in cast)
        assert relation[NAMES[a], NAMES[b]] * profile.voters == votes


@given(st.lists(ballots(), min_size=1, max_size=5), st.sampled_from(["unknown", "last"]))
def test_compared_shares_are_the_mean_vote_of_those_who_compared(cast, unranked):
    relation = ballot_relation(Profile(NAMES, tuple(cast)), unranked=unranked, shares="compared")
    needed = 2 if unranked == "unknown" else 1
    for a, b in permutations(range(4), 2):
        among = [x for x in cast if sum(c in (a, b) for t in x.tiers for c in t) >= needed]
        votes = sum(ballot.voters * vote(ballot, a, b, unranked) for ballot in among)
        share = Fraction(votes) / sum(x.voters for x in among) if among else Fraction(1, 2)
        assert relation[NAMES[a], NAMES[b]] == share


def test_complete_ballots_give_a_distribution_with_the_same_marginals():
    cast = Ballot(((2,), (0,), (1,)), 3), Ballot(((1,), (2,)), 1), Ballot(((0, 1, 2),), 0)
    profile = Profile(("a", "b", "c"), cast)
    distribution = ballot_distribution(profile, unranked="last")
    weights = {Ranking.from_order("cab"): 3, Ranking.from_order("bca"): 1}
    assert distribution == Distribution.from_weights(weights)
    assert marginals(distribution) == ballot_relation(profile, unranked="last")
    with pytest.raises(InvalidInputError, match="'b>c'"):
        ballot_distribution(profile)


@pytest.mark.parametrize(
    ("cast", "unranked", "message"),
    [
        ([Ballot(((0, 1),), 1)], "last", "'a=b'"),
        ([], "unknown", "voters"),
        ([Ballot(((0,), (0,)), 1)], "unknown", r"\[0, 0\]"),
        ([Ballot(((0,), (2,)), 1)], "unknown", r"\[0, 2\]"),
        ([Ballot(((0,), (1,)), -1)], "unknown", "-1"),
        ([Ballot(((0,), (1,)), 1)], "first", "unranked.*'first'"),
    ],
)
def test_a_profile_without_a_meaning_is_refused(cast, unranked, message):
    with pytest.raises(InvalidInputError, match=message):
        ballot_distribution(Profile(("a", "b"), tuple(cast)), unranked=unranked)


@pytest.mark.parametrize("tally", [ballot_relation, ballot_distribution])
def test_a_list_is_no_profile(tally):
    with pytest.raises(InvalidInputError, match=r"Profile.*list"):
        tally([["a", "b"], ["b", "a"]])


def test_tallies_and_numerals_load_without_numpy(capped):
    code = "import sys, exactrank.profiles, exactrank.numerals"
    assert capped(f"{code}; print('numpy' in sys.modules)").out == "False\n"
