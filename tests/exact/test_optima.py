"""Each kind of `Optima` behaves as the plain list of its members."""

import math
import tracemalloc
from collections import Counter
from itertools import islice, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactrank import LimitError, TieError, all_rankings
from exactrank.fast.optima import ChainedOptima, ChosenOptima
from exactrank.optima import ListedOptima, SortedOptima, argmin
from tests.exact.examples import order, orders, refused


def lopsided(remaining):
    """b or a comes first; b follows a; once b is placed, any order goes."""
    return "ba" if len(remaining) == 4 else remaining[:1] if "b" in remaining else remaining


KINDS = {
    "listed": lambda: ListedOptima("cab", map(order, ["abc", "cba", "bca"])),
    "sorted": lambda: SortedOptima({"d": 0, "b": 1, "a": 0, "c": 1}),
    "chosen": lambda: ChosenOptima("abcd", lopsided, 99),
    "chained": lambda: ChainedOptima(
        "aebdc", [SortedOptima(dict.fromkeys(part, 0)) for part in ("ed", "b", "ac")]
    ),
}
every_kind = pytest.mark.parametrize(
    ("optima", "members"),
    [
        ("listed", "cba abc bca"),
        ("sorted", "bcda bcad cbda cbad"),
        ("chosen", "abcd abdc bacd badc bcad bcda bdac bdca"),
        ("chained", "edbac edbca debac debca"),
    ],
    indirect=["optima"],
)


@pytest.fixture
def optima(request):
    return KINDS[request.param]()


@every_kind
def test_count_iteration_and_membership_agree(optima, members):
    members = members.split()
    assert orders(islice(optima, 99)) == members
    assert optima.count == len(members)
    assert orders(r for r in all_rankings(optima.labels) if r in optima) == members
    assert optima.first() == order(members[0])


@every_kind
def test_a_ranking_of_other_labels_is_no_member(optima, members):
    first = members.split()[0]
    assert order(first[:-1]) not in optima
    assert order(first + "z") not in optima
    with refused("Ranking … list"):
        assert list(first) in optima


@every_kind
def test_sampling_is_seeded_and_uniform(optima, members):
    draws = 1400
    counts = Counter(orders(optima.sample(seed=seed) for seed in range(draws)))
    assert set(counts) == set(members.split())
    mean = draws / len(counts)
    assert all(abs(count - mean) < 4 * math.sqrt(mean) for count in counts.values())
    assert all(optima.sample(seed=seed) == optima.sample(seed=seed) for seed in range(9))
    with refused("seed … None"):
        optima.sample(seed=None)


@every_kind
def test_sets_with_the_same_members_are_equal(optima, members):
    rankings = [order(member) for member in members.split()]
    assert {optima} == {ListedOptima(reversed(optima.labels), rankings)}
    assert ListedOptima(optima.labels, rankings[1:]) != optima
    outsider = next(r for r in all_rankings(optima.labels) if r not in rankings)
    assert optima != ListedOptima(optima.labels, [outsider, *rankings[1:]])
    assert optima != rankings
    assert hash(optima) != hash(SortedOptima({"z": 0}))


def test_no_tie_is_broken_silently():
    assert SortedOptima({"a": 0, "b": 1}).only() == order("ba")
    with refused("a>b … b>a … .first()", TieError):
        SortedOptima({"a": 0, "b": 0}).only()


def test_a_long_list_is_shown_in_part():
    assert repr(KINDS["listed"]()) == "<Optima: c>b>a, a>b>c, b>c>a>"
    assert repr(KINDS["chosen"]()) == "<Optima: a>b>c>d, a>b>d>c, b>a>c>d, ...>"


@given(st.lists(st.integers(0, 2), min_size=1, max_size=5))
def test_sorted_optima_are_the_orders_with_falling_scores(scores):
    falling = sorted(scores, reverse=True)
    expected = [o for o in permutations(range(len(scores))) if [scores[i] for i in o] == falling]
    optima = SortedOptima(dict(enumerate(scores)))
    assert [ranking.order for ranking in islice(optima, 200)] == expected
    assert optima.count == len(expected)


def test_a_huge_tie_is_not_listed():
    optima = SortedOptima(dict.fromkeys(range(2000), 0))
    assert optima.count == math.factorial(2000)
    assert order(range(2000)).reversed() in optima
    with pytest.raises(TieError):
        optima.only()
    assert optima == SortedOptima(dict.fromkeys(reversed(range(2000)), 1))
    assert optima != SortedOptima(dict.fromkeys(range(1, 2001), 0))
    assert [r.order[-3:] for r in islice(optima, 2)] == [(1997, 1998, 1999), (1997, 1999, 1998)]


def test_large_ties_are_compared_without_listing_them():
    scores = {label: max(label, 10) for label in range(40)}

    def greatest(remaining):
        return [label for label in remaining if scores[label] == scores[remaining[-1]]]

    chosen = ChosenOptima(range(40), greatest, 5000)
    assert chosen.count == math.factorial(11)
    assert chosen == SortedOptima(scores) != SortedOptima({**scores, 11: 10, 10: 11})
    assert chosen != SortedOptima({**scores, 11: 10, 10: 11})


@st.composite
def chains(draw):
    """Optima of the labels 0 to 3, as a chain of parts of every kind."""
    labels = draw(st.sampled_from([[0, 1, 2, 3], [1, 0, 2, 3], [0, 1, 3, 2]]))
    cut, parts = draw(st.sampled_from([1, 2, 4])), []
    for part in filter(None, [labels[:cut], labels[cut:]]):
        barred = draw(st.sets(st.tuples(st.sampled_from(part), st.integers(2, 4)), max_size=2))

        def choose(rest, barred=barred):
            return [label for label in rest if (label, len(rest)) not in barred] or rest

        chosen = ChosenOptima(part, choose, 99)
        scores = {label: draw(st.integers(0, 1)) for label in part}
        kinds = [chosen, chosen, SortedOptima(scores), ListedOptima(part, chosen)]
        parts.append(draw(st.sampled_from(kinds)))
    return ChainedOptima(labels, parts) if parts[1:] else parts[0]


@given(st.lists(chains(), min_size=12, max_size=12))
def test_equality_is_that_of_the_members(several):
    for first, second in permutations(several, 2):
        assert (first == second) == (set(first) == set(second))


def test_a_tie_of_all_rankings_takes_little_more_memory_than_their_orders():
    tracemalloc.start()
    try:
        optima = argmin(range(7), lambda _: 0)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert optima.count == math.factorial(7)
    assert peak < 300 * optima.count  # about a gigabyte for ten labels


def test_only_counting_is_held_to_the_budget_of_subsets():
    assert ChosenOptima("abcd", tuple, 15).count == 24
    over = ChosenOptima("abcd", tuple, 14)
    with refused("15 … 14 … max_subsets", LimitError):
        _ = over.count
    assert order("dbca") in over
    assert over.first() == order("abcd")


def test_each_subset_of_two_or_more_is_asked_about_once():
    asked = []
    optima = ChosenOptima("cba", lambda rest: asked.append("".join(rest)) or rest, 9)
    assert order("bac") in optima
    assert asked == ["cba", "ca"]
    assert optima.count == len(list(optima))
    assert sorted(asked) == ["ba", "ca", "cb", "cba"]
