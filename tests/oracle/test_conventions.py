"""Right code needs no adapter, and a pass says what it covered."""

import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
import sympy
from scipy import stats

import exactrank
from exactrank import InvalidInputError
from exactrank.oracle import check
from exactrank.oracle.operations.aggregators import stored_certificates
from exactrank_proofs import checker
from tests.oracle import implementations as right
from tests.oracle import test_twins as twins
from tests.oracle.test_check import report_of

POSITIONS = {"rankings": "positions"}


def places(relation, method):
    return stats.rankdata(-np.sum(relation, axis=1), method)


def tiers(relation):
    dense = places(relation, "dense")
    return [set(np.flatnonzero(dense == place)) for place in np.unique(dense)]


def by_mean_position(rankings, probabilities):
    return np.argsort(probabilities @ rankings)


def borda_of_dicts(m, ballots):
    place = np.array([[ballot.get(label, m + 1) for label in range(m)] for ballot in ballots])
    return dict(enumerate(stats.rankdata(-place, axis=1).sum(axis=0) - len(ballots)))


def log_likelihood(ranking, log_weights):
    drawn = log_weights[ranking]
    return (drawn - np.logaddexp.accumulate(drawn[::-1])[::-1]).sum()


def tau_b_in_sympy(x, y):
    return twins.agreement(x, y) / sympy.sqrt(twins.agreement(x, x) * twins.agreement(y, y))


class Column:
    """Like a Series of polars, it has `to_list`, and a comparison of two has no truth value."""

    def __init__(self, values):
        self.to_list = values.tolist

    def __ne__(self, other):
        return np.ones(2)


CONVENTIONS = {
    "columns": (
        lambda column: Column(np.argsort(column.to_list())),
        "sort_scores",
        {"arrays": Column, "lower_is_better": True},
    ),
    "least positions": (lambda r: places(r, "min"), "weighted_voting", POSITIONS),
    "mean positions": (lambda r: places(r, "average"), "weighted_voting", POSITIONS),
    "dense, from 0": (lambda r: places(r, "dense") - 1, "weighted_voting", POSITIONS | {"base": 0}),
    "ranks from 0": (
        lambda scores: stats.rankdata(scores) - 1,
        "score_positions",
        {"lower_is_better": True, "base": 0},
    ),
    "any true value of batched": (
        lambda a, b: np.not_equal(a, b).sum(1),
        "hamming",
        {"batched": 64},
    ),
    "a dict of positions": (lambda r: dict(enumerate(places(r, "max"))), "weighted_voting", {}),
    "a dict of scores": (lambda r: dict(enumerate(map(sum, r))), "weighted_voting", twins.SCORES),
    "tiers": (tiers, "weighted_voting", {"returns": "tiers"}),
    "other scores": (twins.net_duels, "ballot_copeland", {"returns": "any_scores"}),
    "the least total wins": (
        lambda *election: -twins.borda(*election),
        "borda",
        {"returns": "any_scores", "lower_is_better": True},
    ),
    "positions in, an order out": (
        by_mean_position,
        "risk_minimizers",
        POSITIONS | {"arrays": True, "returns": "order", "loss": "spearman"},
    ),
    "a dict for each voter": (
        borda_of_dicts,
        "borda",
        twins.SCORES | {"arguments": "m, places", "unranked": "last"},
    ),
    "logarithms": (
        log_likelihood,
        "plackett_luce_probability",
        {"arguments": "ranking, log_weights", "arrays": True, "returns": "log"},
    ),
    "any order of the ties": (twins.average_precision, "average_precision", {"ties": "any"}),
    "SymPy": (tau_b_in_sympy, "tau_b", {"arithmetic": "exact"}),
    "conventions as keywords": (
        exactrank.ndcg,
        "ndcg",
        {"arguments": "scores, relevance, k, gain=gain, ties=ties", "arithmetic": "exact"},
    ),
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_right_code_passes_as_it_is(name):
    function, op, options = CONVENTIONS[name]
    assert check(function, op, **options, max_labels=3).largest == 3


def test_a_tie_in_the_answer_must_be_a_true_one():
    report = report_of(lambda r: [1] * len(r), "weighted_voting", **POSITIONS, max_labels=3)
    assert "the answer's ties allow this order" in report.counterexample.problem


def test_any_order_of_the_ties_is_not_their_mean():
    report = report_of(twins.precision, "precision", ties="any", max_labels=3)
    assert 'ties="average"' in report.diagnosis


def test_swapped_arguments_are_named():
    report = report_of(lambda r, s, k: twins.ndcg(s, r, k), "ndcg", max_labels=3)
    assert 'arguments="relevance, scores, k"' in report.diagnosis


@pytest.mark.parametrize("nan", ["propagate", "omit", "raise"])
def test_nan_that_is_ranked_like_a_number_fails_under_each_policy(nan):
    def ranks(scores):
        return stats.rankdata(np.nan_to_num(np.negative(scores), nan=math.inf))

    assert "NaN scores" in check(ranks, "score_positions", max_labels=3).not_covered
    report = report_of(ranks, "score_positions", nan=nan, max_labels=3)
    assert ("NaN" in report.counterexample.input["scores"], report.diagnosis) == (True, None)


def test_nan_is_asked_at_one_size_and_not_where_the_function_declines():
    def small_only(x, y):
        if len(x) > 6:
            raise MemoryError
        return math.nan if any(map(math.isnan, x + y)) else twins.tau_b(x, y)

    options = {"nan": "propagate", "min_labels": 5}
    with pytest.warns(UserWarning, match="passed up to m = 6"):
        assert "NaN in" in check(small_only, "tau_b", **options, max_labels=7).covered[-1]


@pytest.mark.parametrize(
    ("spoil", "options"),
    [
        (lambda log: log, {"returns": "log", "arithmetic": "float32"}),
        (math.exp, {"arithmetic": "float64"}),
    ],
)
def test_the_tiny_probability_of_a_long_ranking_is_judged(spoil, options):
    def likelihood(least):
        return lambda *given: spoil(max(log_likelihood(*given), least))

    options = options | {"arguments": "ranking, log_weights", "arrays": True, "min_labels": 129}
    assert check(likelihood(-math.inf), "plackett_luce_probability", **options).largest == 129
    assert report_of(likelihood(-200), "plackett_luce_probability", **options).diagnosis is None


def test_a_small_mistake_at_a_large_size_is_not_called_rounding():
    def nearly(scores, relevance):
        return twins.misordered(scores, relevance) + 1e-7

    sizes = {"min_labels": 128, "max_labels": 128, "arrays": True}
    assert report_of(nearly, "misordered_pairs", **sizes).diagnosis is None


def test_a_row_number_that_wraps_at_256_is_caught():
    def precisions(scores, relevance, k):
        wrapped = scores[np.arange(len(scores)) % 256]
        return [twins.precision(*row, k) for row in zip(wrapped, relevance, strict=True)]

    report = report_of(precisions, "precision", batched=True, arrays=True, max_labels=3)
    assert "wrong in a batch" in str(report)


def test_a_pass_on_permutations_says_that_no_tie_was_asked():
    report = check(twins.pearson, "spearman_rho", **POSITIONS, max_labels=4)
    assert "only permutations" in str(report)
    assert "midrank_rho" in str(report)


def test_a_pass_says_how_many_voters_it_had():
    report = check(twins.tally, "tally", max_labels=3, max_voters=9)
    assert any(words.startswith("up to 9 voters") for words in report.covered)
    assert report.not_covered[0] == "more than 3 labels"


def test_a_pass_says_that_no_overflowing_weight_or_long_cutoff_was_asked():
    report = check(twins.plackett_luce, "plackett_luce_probability", max_labels=1)
    assert report.covered == ("weights up to 1 times apart",)
    assert "exponential overflows" in str(report)
    assert "k above m" in check(twins.precision, "precision", max_labels=2).not_covered


def test_positions_from_0_are_reported_with_their_base():
    found = report_of(stats.rankdata, "score_positions", base=0, max_labels=1).counterexample
    assert found.problem.startswith("the 1-based position of label 0 is 2, but should be 1")
    assert "# should be [0]" in found.code


def test_a_required_size_must_be_reached():
    def small_only(a, b):
        if len(a) > 6:
            raise MemoryError
        return right.hamming(a, b)

    with pytest.warns(UserWarning, match="passed up to m = 6"):
        check(small_only, "hamming", require_labels=6)
    assert "m = 7 is required" in str(report_of(small_only, "hamming", require_labels=7))
    with pytest.raises(InvalidInputError, match="has at most 8"):
        check(right.risk_minimizers, "risk_minimizers", require_labels=9)


def test_overwriting_the_input_gets_a_note():
    def position(order, target):
        del order[order.index(target) :]
        return len(order) + 1

    notes = check(position, "position_error", max_labels=3).notes
    assert notes == ("it overwrites its input (predicted)",)


def test_a_heuristic_passes_with_its_worst_regret():
    report = check(right.voting, "kemeny", heuristic=True, arithmetic="exact", max_labels=4)
    relation = [list(map(Fraction, row)) for row in report.worst_input["relation"]]
    least = min(right.kemeny_cost(relation, order) for order in permutations(range(len(relation))))
    assert report.worst_regret == right.kemeny_cost(relation, right.voting(relation)) - least > 0
    assert report_of(lambda r: [0] * len(r), "kemeny", heuristic=True).diagnosis is None


def test_an_aggregator_is_checked_against_a_loss_of_ones_own():
    def wrong_winner(predicted, true):
        return int(predicted.order[0] != true.order[0])

    def plurality(orders, probabilities):
        return np.argsort(-np.bincount(orders[:, 0], probabilities, orders.shape[1]))

    options = {"loss": wrong_winner, "arrays": True, "max_labels": 4}
    assert check(plurality, "risk_minimizers", **options).largest == 4
    report = report_of(lambda y, p: y[p.argmax()], "risk_minimizers", **options)
    assert "above the least" in report.counterexample.problem


def test_the_smallest_distribution_has_no_repeat_and_small_weights():
    def copeland(orders, probabilities):
        return right.by_score(right.duels(right.marginals(orders, probabilities)))

    found = report_of(copeland, "risk_minimizers", loss="kendall", max_labels=4).counterexample
    entries = found.input["distribution"]
    assert len({tuple(entry["order"]) for entry in entries}) == len(entries) <= 3
    assert max(Fraction(entry["probability"]).denominator for entry in entries) <= 16


def test_the_hard_kemeny_instances_carry_valid_certificates():
    assert len(stored_certificates()) == 10
    for certificate in stored_certificates():
        assert "least Kendall risk" in checker.check_certificate(certificate)


@pytest.mark.parametrize(
    ("op", "options"),
    [
        ("ndcg", {"ties": "min"}),
        ("ndcg", {"divisor": "capped"}),
        ("ndcg", {"arguments": "scores, k"}),
        ("ndcg", {"arguments": "scores, grades"}),
        ("ndcg", {"nan": "omit"}),
        ("ndcg", {"heuristic": True}),
        ("ndcg", {"correctly_rounded": True, "tolerance": 0}),
        ("kendall", {"nan": "raise"}),
        ("kemeny", {"loss": len}),
        ("borda", {"returns": "scores", "lower_is_better": True}),
        ("mallows_probability", {"returns": "log", "correctly_rounded": True}),
        ("tally", {"max_voters": 0}),
        ("plackett_luce_gradient", {"arguments": "log_weights, top", "arithmetic": "exact"}),
        ("mallows_probability", {"returns": "log", "arithmetic": "exact"}),
    ],
)
def test_an_option_that_does_not_apply_is_refused(op, options):
    with pytest.raises(InvalidInputError):
        check(len, op, **options)
