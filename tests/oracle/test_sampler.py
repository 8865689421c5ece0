"""`check_sampler` passes right samplers, and names the event on which a wrong one is off."""

from fractions import Fraction

import numpy as np
import pytest

from exactrank import Distribution, InvalidInputError, LimitError, Mallows, PlackettLuce, Ranking
from exactrank.oracle import CheckFailedError, check_sampler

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
def test_a_right_sampler_passes_in_each_spelling(sample, options):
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
    assert report.counterexample.actual == 1 - 4 / 20_000


def test_among_many_labels_the_pairs_are_checked_and_the_report_says_so():
    weights = list(range(1, 13))
    law = PlackettLuce(dict(enumerate(weights)))
    report = check_sampler(lambda n: gumbel(n, weights), law, samples=2000)
    assert "events of more than two labels" in report.not_covered
    assert failure_of(lambda n: gumbel(n, np.square(weights)), law, samples=2000).counterexample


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
