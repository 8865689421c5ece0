import copy
import pickle

import pytest
from hypothesis import given

from exactrank import LimitError, Ranking, all_rankings
from tests.exact.examples import order, orders, rankings, refused


def test_order_and_positions_are_inverse_spellings():
    ranking = Ranking.from_positions({"a": 2, "b": 4, "c": 1, "d": 3})
    assert ranking.order == ("c", "a", "d", "b")
    assert [ranking.position(label) for label in "abcd"] == [2, 4, 1, 3]
    assert Ranking.from_positions([2, 4, 1, 3]).order == (2, 0, 3, 1)
    assert (len(ranking), ranking.labels) == (4, set("abcd"))


def test_preference_is_strict():
    ranking = order("ba")
    assert ranking.prefers("b", "a")
    assert not ranking.prefers("a", "b")
    assert not ranking.prefers("a", "a")


def test_reversal():
    assert order("bca").reversed() == order("acb")


@given(rankings(5))
def test_a_ranking_is_a_value(ranking):
    for twin in (
        pickle.loads(pickle.dumps(ranking)),
        copy.deepcopy(ranking),
        eval(repr(ranking)),
        Ranking.from_positions({label: ranking.position(label) for label in "abcde"}),
    ):
        assert {twin} == {ranking}
    assert ranking != ranking.reversed()
    assert hash(ranking) != hash(ranking.reversed())
    assert ranking != ranking.order
    assert str(ranking).split(">") == list(ranking.order)


def test_a_ranking_is_frozen_and_is_no_sequence():
    ranking = order("ab")
    for misuse in (iter, lambda r: r[0]):
        with pytest.raises(TypeError):
            misuse(ranking)
    with refused("Ranking.from_order", TypeError):
        Ranking(["a"])
    with refused("immutable", AttributeError):
        ranking._order = ("b", "a")
    with refused("immutable", AttributeError):
        del ranking._order


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([], "no labels"),
        ("cabb", "'b' … twice"),
        ("baaa", "'a' … 3"),
        ({"a", "b"}, "set"),
        ({"a": 1}, "dict … Ranking.from_positions"),
    ],
)
def test_bad_orders(labels, names):
    with refused(names):
        order(labels)


@pytest.mark.parametrize(
    ("positions", "names"),
    [
        ([1, 1, 2], "tie … position 1"),
        ([1, 0], "label 1 … position 0"),
        ([3, 1], "label 0 … position 3"),
        ({"a": "1"}, "'a' … int"),
        ([], "no labels"),
    ],
)
def test_bad_positions(positions, names):
    with refused(names):
        Ranking.from_positions(positions)


@pytest.mark.parametrize("label", ["c", ["a"]])
def test_an_unknown_label_is_named(label):
    with refused(f"{label!r}"):
        order("ab").position(label)


def test_all_rankings_follow_the_order_of_the_labels():
    assert orders(all_rankings("bac")) == ["bac", "bca", "abc", "acb", "cba", "cab"]


def test_enumeration_is_refused_at_once_past_its_limit():
    assert next(all_rankings(range(9))) == order(range(9))
    with refused("10 … 9 … max_labels", LimitError):
        all_rankings(range(10))
    assert next(all_rankings(range(10), max_labels=10)) == order(range(10))
