"""Every value can leave a process, and those that release 0.1.0 pickled still open."""

import pickle
from base64 import b64decode
from fractions import Fraction as F
from itertools import islice
from pathlib import Path

import pytest

import exactrank as er
from exactrank import spec
from exactrank_proofs import decide
from tests.exact.examples import order, orders, uniform
from tests.fast.instances import cycle, random_relation

BALLOTS = uniform("abc", "bca", "cab")
CYCLE = er.marginals(BALLOTS)
STORED = Path(__file__).with_name("pickled-0.1.0.txt")


def copied(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize(
    "make",
    [
        *(lambda f=f: f(CYCLE) for f in (er.kemeny, er.ric_p, er.copeland, er.weighted_voting)),
        *(lambda f=f: f(CYCLE) for f in (spec.kemeny, spec.ric_p, er.couple)),
        *(lambda f=f: f(BALLOTS) for f in (er.footrule_median, er.hamming_median, er.marginals)),
        lambda: er.ric_p(random_relation(10, seed=0)),
        lambda: er.iterated_choice("abcd", lambda left: left[-2:]),
        lambda: er.CDistribution([F(1, 2), 1]),
    ],
)
def test_a_value_is_equal_to_its_copy(make):
    assert copied(copied(make())) == make()


def test_optima_that_are_too_many_to_count_pickle_all_the_same():
    optima = er.ric_p(cycle(9), max_subsets=3)
    assert list(islice(copied(optima), 5)) == list(islice(optima, 5))


@pytest.mark.parametrize("m", [3, 14])
def test_a_search_result_keeps_its_optima_and_its_proof(m):
    result = er.kemeny_search(cycle(m))
    for _ in ("before its optima are counted", "and after"):
        copy = copied(result)
        assert (copy.optima, copy.certificate()) == (result.optima, result.certificate())


def test_the_pickles_of_the_first_release_open():
    lines = map(str.split, STORED.read_text(encoding="ascii").splitlines())
    old = {name: pickle.loads(b64decode(text)) for name, text in lines}
    assert (old["ranking"], old["ballots"], old["relation"]) == (order("bca"), BALLOTS, CYCLE)
    assert old["curve"] == er.CDistribution([F(1, 2), 1])
    assert orders(old["listed"]) == ["abc", "bca", "cab"]
    assert orders(old["sorted"]) == ["abc", "bac"]
    assert orders(old["chained"]) == ["bca"]
    assert old["mallows"].probability(order("ba")) == F(1, 3)
    assert old["luce"].probability(order("ba")) == F(3, 4)
    assert old["luce"].sample(5, seed=0) == er.PlackettLuce({"a": 1, "b": 3}).sample(5, seed=0)
    assert (old["yes"], old["no"]) == (decide("kendall", 3), decide("footrule", 3))
    assert (old["result"].id, old["result"].status) == ("theorem-2", "holds")
    search = old["search"]  # of `cycle(13)`: 65 drawn duels, and one win of the ring to give up
    assert (search.risk, search.optimal, search.optima.count) == (F(65, 2) + 1, True, 13)
    assert search.certificate()["risk"] == "67/2"
