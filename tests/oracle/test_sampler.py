"""`check_sampler` passes right samplers, and names the event on which a wrong one is off."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from exactrank import Distribution, InvalidInputError, LimitError, Mallows, PlackettLuce, Ranking
from exactrank.oracle import CheckFailedError, check_sampler
from exactrank.oracle.adapters import laws

WEIGHTS = [2, 5, 1, 3]
LAW = PlackettLuce(dict(enumerate(WEIGHTS)))


def gumbel(n, weights=WEIGHTS, seed=0, noise="gumbel"):
    shocks = getattr(np.random.default_rng(seed), noise)(size=(n, len(weights)))
    return np.argsort(-np.log(weights) - shocks, axis=1)


def swap_with_any(n, m=4):
    """The shuffle that swaps each place with any other, and not with a later one."""
    rng, orders, rows = np.random.default_rng(0), np.tile(np.arange(m), (n, 1)), np.arange(n)
    for i in range(m):
        j = rng.integers(m, size=n)
        orders[rows, i], orders[rows, j] = orders[rows, j], orders[rows, i].copy()
    return orders


def failure_of(*arguments, **options):
    with pytest.raises(CheckFailedError) as failure:
        check_sampler(*arguments, **options)
    return failure.value.report


@pytest.mark.parametrize(
    ("sample", "options"),
    [
        (gumbel, {}),
        (lambda n: gumbel(n) + 1, {"base": 1}),
        (lambda n: np.argsort(gumbel(n)) + 1, {"rankings": "positions"}),
        (lambda n: np.argsort(gumbel(n)), {"rankings": "positions", "base": 0}),
        (lambda n: map(Ranking.from_order, gumbel(n).tolist()), {}),
    ],
)
def test_a_right_sampler_passes_in_each_convention(sample, options):
    report = check_sampler(sample, LAW, **options, samples=2000)
    assert report.notes == ("a right sampler fails with a probability of at most 1e-06",)


def test_false_alarms_are_no_more_frequent_than_stated():
    def fails(seed):
        try:
            check_sampler(lambda n: gumbel(n, seed=seed), LAW, samples=100, false_alarm=0.2)
        except CheckFailedError:
            return True
        return False

    assert sum(map(fails, range(50))) <= 10


@pytest.mark.parametrize(
    ("sample", "law", "cause"),
    [
        (lambda n: np.argsort(gumbel(n)), LAW, "inverse permutation"),
        (lambda n: gumbel(n)[:, ::-1], LAW, "reversed order"),
        (lambda n: gumbel(n, noise="logistic"), LAW, None),
        (lambda n: np.repeat(gumbel(n // 2), 2, axis=0), LAW, None),
        (lambda n: np.tile(gumbel(n // 2), (2, 1)), LAW, None),
        (swap_with_any, Mallows(Ranking.from_order(range(4)), 1), None),
    ],
)
def test_a_wrong_sampler_fails(sample, law, cause):
    report = failure_of(sample, law)
    assert "draws, but the probability of that is" in report.counterexample.problem
    assert (report.diagnosis and report.diagnosis.partition(":")[0]) == cause


def test_one_ranking_that_the_law_rules_out_is_enough():
    law = Distribution({Ranking.from_order(order): Fraction(1, 2) for order in ("abc", "cba")})
    report = failure_of(lambda n: ["abc", "cba", "cba", "abc"] * (n // 4 - 1) + ["bac"] * 4, law)
    assert (report.counterexample.expected, report.counterexample.actual) == (0, 4 / 20_000)


def uniform(n, m):
    return gumbel(n, [1] * m)


def either_way(orders):
    flipped = np.random.default_rng(1).random((len(orders), 1)) < 0.5
    return np.where(flipped, orders[:, ::-1], orders)


def only_even(n, m):
    orders = uniform(n, m)
    odd = np.triu(orders[:, :, None] > orders[:, None, :]).sum(axis=(1, 2)) % 2 == 1
    orders[odd, -2:] = orders[odd, :-3:-1]
    return orders


@pytest.mark.parametrize("m", [8, 15])
@pytest.mark.parametrize(
    "sample",
    [
        lambda n, m: either_way(np.tile(np.arange(m), (n, 1))),
        lambda n, m: either_way((uniform(n, m)[:, :1] + np.arange(m)) % m),
        lambda n, m: np.repeat(uniform(n // 100, m).reshape(-1, 10, m), 100, axis=0).reshape(n, m),
        lambda n, m: np.tile(uniform(n // 20, m).reshape(-1, 10, m), (1, 20, 1)).reshape(n, m),
        lambda n, m: np.hstack([uniform(n // 2, m), uniform(n // 2, m)[:, ::-1]]).reshape(n, m),
        only_even,
    ],
    ids=["or its reverse", "rotations", "a small pool", "blocks", "antithetic", "even"],
)
def test_a_sampler_whose_pairs_are_right_fails_among_many_labels(sample, m):
    law = Mallows(Ranking.from_order(range(m)), 1)
    assert failure_of(lambda n: sample(n, m), law, samples=2000).counterexample


def test_positions_count_for_plackett_luce_too():
    law = PlackettLuce(dict.fromkeys(range(9), 1))

    def first_label_at_an_end(n):
        return either_way(np.hstack([np.zeros((n, 1), int), uniform(n, 8) + 1]))

    problem = failure_of(first_label_at_an_end, law, samples=2000).counterexample.problem
    assert problem.startswith("0 is at position")


MODELS = [
    PlackettLuce(dict(zip("dbeac", [2, 5, 1, 3000, 3], strict=True))),
    Mallows(Ranking.from_order("dbeac"), Fraction(2, 3)),
    Mallows(Ranking.from_order("dbeac"), 0),
]


@pytest.mark.parametrize("model", MODELS)
def test_the_probabilities_for_many_labels_are_those_of_the_listed_rankings(model, monkeypatch):
    listed = laws.law_of(model, "abcde")
    monkeypatch.setattr(laws, "ENUMERATED_LABELS", 1)
    derived, orders = laws.law_of(model, "abcde"), np.array(list(listed.listed))
    assert derived.chance(orders) == pytest.approx(list(listed.listed.values()))
    for name in ("positions", "starts", "distances")[: 2 + isinstance(model, Mallows)]:
        assert getattr(derived, name) == pytest.approx(getattr(listed, name), abs=2e-9)


@pytest.mark.parametrize(
    "law",
    [
        PlackettLuce({label: 1 + label**3 for label in range(12)}),
        PlackettLuce({label: 10 ** (30 * (label % 3)) for label in range(8)}),
        Mallows(Ranking.from_order("qwertyuiop"), Fraction(1, 2)),
        Mallows(Ranking.from_order("qwertyuiop"), 0),
    ],
)
def test_a_right_sampler_passes_among_many_labels(law):
    report = check_sampler(lambda n: law.sample(n, seed=0), law, samples=1000)
    assert "the frequency of each whole ranking" in report.not_covered


def test_a_frame_of_positions_is_read_by_its_columns():
    def frame(n):
        return pd.DataFrame(np.argsort(gumbel(n)) + 1, columns=list("abcd"))[list("cadb")]

    law = PlackettLuce(dict(zip("abcd", WEIGHTS, strict=True)))
    assert check_sampler(frame, law, rankings="positions", samples=500).status == "passed"


@pytest.mark.parametrize(
    "sample", [lambda n: None, lambda n: gumbel(n - 1), lambda n: gumbel(n) + 1, lambda n: [1] * n]
)
def test_what_is_no_sample_of_rankings_fails(sample):
    assert failure_of(sample, LAW, samples=100).notes


def test_the_keys_of_a_dict_are_not_taken_for_a_ranking():
    report = failure_of(lambda n: [dict.fromkeys(row, 1) for row in gumbel(n)], LAW, samples=100)
    assert "is not a list" in report.notes[0]


def test_bad_options_are_refused():
    for options in ({"samples": 5}, {"false_alarm": 0}, {"law": WEIGHTS}, {"rankings": "ranks"}):
        with pytest.raises(InvalidInputError):
            check_sampler(gumbel, **{"law": LAW} | options)
    with pytest.raises(LimitError):
        check_sampler(gumbel, LAW, samples=10**9)
