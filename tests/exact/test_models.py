import math
import random
from collections import Counter
from fractions import Fraction as F

import pytest
import sympy

import exactrank as er
from tests.exact.examples import order, refused

_, X = sympy.field("x", sympy.QQ)


@pytest.fixture
def luce():
    return er.PlackettLuce({"b": F(1, 2), "a": 2, "c": 1})


@pytest.fixture
def mallows():
    return er.Mallows(order("bca"), F(2, 5))


@pytest.fixture(params=["luce", "mallows"])
def model(request):
    return request.getfixturevalue(request.param)


def test_plackett_luce_by_hand(luce):
    assert luce.labels == ("b", "a", "c")
    assert luce.probability(order("cab")) == F(2, 7) * F(4, 5)
    assert luce.marginals()["a", "b"] == F(4, 5)


def test_mallows_by_hand(mallows):
    z = 1 + 2 * F(2, 5) + 2 * F(4, 25) + F(8, 125)
    assert mallows.labels == ("b", "c", "a")
    assert mallows.probability(order("abc")) == F(4, 25) / z


def test_mallows_runs_from_certain_to_uniform():
    assert er.Mallows(order("bca"), 0).distribution() == er.Distribution({order("bca"): 1})
    assert er.Mallows(order("bca"), 0).sample(2, seed=0) == [order("bca")] * 2
    assert er.Mallows(order("bca"), 1).distribution() == er.Distribution.uniform(
        er.all_rankings("abc")
    )


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (er.PlackettLuce, [{"d": 5, "a": F(1, 3), "c": 2, "b": 2}]),
        (er.PlackettLuce, [{"a": X, "b": 1 - X, "c": X * X}]),
        *((er.Mallows, [order("cebad"), phi]) for phi in (0, F(2, 7), 1)),
        (er.Mallows, [order("bdac"), X]),
    ],
)
def test_the_closed_form_marginals_are_those_of_the_distribution(kind, parameters):
    model = kind(*parameters)
    assert sum(p for _, p in model.distribution().items()) == 1
    assert model.marginals() == er.marginals(model.distribution())


def test_samples_are_seeded_and_follow_the_probabilities(model):
    n = 3000
    counts = Counter(model.sample(n, seed=1))
    assert counts.total() == n
    for ranking, p in model.distribution().items():
        assert abs(counts[ranking] - n * p) < 4 * math.sqrt(n * p)
    assert model.sample(20, seed=1) == model.sample(20, seed=1) != model.sample(20, seed=2)
    assert model.sample(0, seed=1) == []


def test_a_seed_gives_the_sample_of_mallows_that_the_first_release_gave():
    drawn = er.Mallows(er.Ranking.from_order(range(7)), F(9, 10)).sample(3, seed=3)
    assert ["".join(map(str, r.order)) for r in drawn] == ["6251043", "5130642", "5462310"]


def test_a_long_sample_of_mallows_takes_few_steps(monkeypatch):
    comparisons = []

    class Ticket(int):
        def compared(self, other):
            comparisons.append(other)
            return int(self) - other

        def __lt__(self, other):
            return self.compared(other) < 0

        def __ge__(self, other):
            return self.compared(other) >= 0

    draw = random.Random.randrange
    monkeypatch.setattr(random.Random, "randrange", lambda *given: Ticket(draw(*given)))
    er.Mallows(er.Ranking.from_order(range(255)), F(9, 10)).sample(1, seed=0)
    assert 255 <= len(comparisons) <= 255 * 8


def test_a_sample_of_mallows_has_a_limit_on_its_size():
    center = er.Ranking.from_order(range(40_000))
    assert er.Mallows(center, 0).sample(1, seed=0) == [center]
    with refused("phi … 6,400,000,000", er.LimitError):
        er.Mallows(center, F(9, 10)).sample(1, seed=0)


def test_bad_requests(model):
    with refused("size … -1"):
        model.sample(-1, seed=0)
    with refused("seed"):
        model.sample(1, seed=None)
    with refused("model … 'c'"):
        model.probability(order("ab"))
    with refused("outcome … Ranking"):
        model.probability("abc")
    with refused("3 … 2", er.LimitError):
        model.distribution(max_labels=2)


def test_bad_parameters():
    for weight in (0, -1):
        with refused(f"'b' … {weight}"):
            er.PlackettLuce({"a": 1, "b": weight})
    for phi in (F(-1, 2), F(3, 2)):
        with refused(f"phi … {phi}"):
            er.Mallows(order("ab"), phi)
    with refused("center … Ranking"):
        er.Mallows("ab", 1)
