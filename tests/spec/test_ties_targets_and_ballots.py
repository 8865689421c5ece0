"""Beyond the papers: scores with ties, several targets and counted ballots, worked by hand."""

import math
from fractions import Fraction as F

import pytest
import sympy

from exactrank import Ballot, Profile, spec
from tests.exact.examples import orders

X, Y = [1, 1, 2, 3], [2, 1, 1, 3]  # 3 pairs agree, 1 disagrees, and each list ties 1
FALLING, HITS = [5, 4, 3, 2, 1], [1, 0, 1, 0, 1]
ELECTION = Profile(tuple("abc"), (Ballot(((0, 1), (2,)), 3), Ballot(((2,), (0,), (1,)), 2)))
SHORT = Profile(tuple("abc"), (Ballot(((1,),), 2), Ballot(((0,), (1,)), 1)))


def equal(number, expression):
    return abs(sympy.N(number.sympy() - expression, 50)) < 1e-45


def test_sorting_scores_gives_every_order_of_the_ties():
    assert [ranking.order for ranking in spec.sort_scores([0, -1, 0])] == [(0, 2, 1), (2, 0, 1)]


@pytest.mark.parametrize(
    ("ties", "positions"),
    [
        ("average", [2.5, 1, 2.5, 4]),
        ("min", [2, 1, 2, 4]),
        ("max", [3, 1, 3, 4]),
        ("dense", [2, 1, 2, 3]),
    ],
)
def test_tied_scores_share_a_position(ties, positions):
    assert spec.score_positions([0, 7, 0, -1], ties=ties) == positions


def test_kendall_s_three_coefficients_differ_in_their_divisor():
    assert (spec.tau_a(X, Y), spec.tau_b(X, Y)) == (F(2, 6), F(2, 5))
    assert spec.tau_c(X, Y) == 2 / F(16 * 2, 2 * 3)


def test_rho_with_ties_is_pearson_s_correlation_of_the_average_positions():
    assert spec.midrank_rho(X, Y) == F(1, 2)


def test_a_square_root_stays_exact():
    assert spec.tau_b([1, 2, 3], [2, 2, 1]).sympy() == -2 / sympy.sqrt(6)
    assert spec.midrank_rho([1, 2, 3], [1, 2, 2]).sympy() == sympy.sqrt(3) / 2


def test_hit_precision_and_recall_count_the_relevant_among_the_first_k():
    assert [spec.hit(FALLING, [0, 0, 2, 0, 1], k) for k in (2, 3)] == [0, 1]
    assert (spec.precision(FALLING, HITS, 4), spec.recall(FALLING, HITS, 4)) == (F(2, 4), F(2, 3))


def test_the_reciprocal_rank_is_0_past_k():
    assert [spec.reciprocal_rank(FALLING, [0, 0, 2, 0, 1], k) for k in (2, 5)] == [0, F(1, 3)]


@pytest.mark.parametrize(("divisor", "n"), [("relevant", 4), ("capped", 3), ("retrieved", 2)])
def test_average_precision_has_three_divisors(divisor, n):
    assert spec.average_precision(FALLING, [1, 0, 1, 1, 1], 3, divisor=divisor) == (1 + F(2, 3)) / n


def test_dcg_discounts_each_gain_by_the_logarithm_of_its_position():
    grades = [2, 3, 1, 0, 9]
    assert equal(spec.dcg(FALLING, grades, 3, gain="linear"), 2 + 3 / sympy.log(3, 2) + F(1, 2))
    assert equal(spec.dcg(FALLING, grades, 2, gain="exponential"), 3 + 7 / sympy.log(3, 2))


def test_ndcg_divides_by_the_dcg_of_the_best_order_at_that_k():
    discount = 1 / sympy.log(3, 2)
    ndcg = spec.ndcg(FALLING, [2, 3, 1, 0, 9], 2, gain="linear")
    assert equal(ndcg, (2 + 3 * discount) / (9 + 3 * discount))
    assert spec.ndcg(FALLING, FALLING, 5, gain="exponential") == 1


def test_coverage_is_the_position_of_the_last_relevant_label():
    assert spec.coverage(FALLING, [1, 0, 0, 3, 0]) == 4


def test_misordered_pairs_have_the_irrelevant_label_first():
    assert spec.misordered_pairs(FALLING, HITS) == F(0 + 1 + 2, 3 * 2)


def test_a_tie_rule_says_which_sorting_orders_are_meant():
    rules = ("best", "index", "average", "worst")
    assert [spec.coverage([0] * 4, [0, 1, 0, 0], ties=t) for t in rules] == [1, 2, F(5, 2), 4]
    assert round(float(spec.ndcg([0, 0, 0], [1, 0, 0], 3, gain="linear")), 4) == 0.7103


def test_tied_labels_may_share_their_last_position_or_their_mean_one():
    tied = ([1, 1, 1], [1, 1, 0])
    assert spec.average_precision(*tied, 3, divisor="relevant", ties="group") == F(2, 3)
    assert spec.reciprocal_rank(*tied, 3, ties="mean_rank") == F(1, 2)
    assert [spec.hit(*tied, 2, ties=ties) for ties in ("group", "mean_rank")] == [0, 1]
    assert [spec.misordered_pairs(*tied, ties=ties) for ties in ("group", "mean_rank")] == [1, 0.5]
    halfway = spec.dcg([1, 1], [3, 0], 2, gain="linear", ties="mean_rank")
    assert float(halfway) == pytest.approx(3 / math.log2(2.5), rel=1e-15)
    assert halfway != spec.dcg([1, 1], [3, 0], 2, gain="linear")


def test_the_tally_counts_strict_preferences():
    assert spec.tally(ELECTION) == [[0, 2, 3], [0, 0, 3], [2, 2, 0]]


def test_an_alternative_left_off_is_unknown_or_last():
    assert spec.tally(SHORT) == [[0, 1, 0], [0, 0, 0], [0, 0, 0]]
    assert spec.tally(SHORT, unranked="last") == [[0, 1, 1], [2, 0, 3], [0, 0, 0]]


def test_borda_splits_the_points_of_a_tie():
    assert spec.borda_scores(ELECTION) == {"a": F(13, 2), "b": F(9, 2), "c": 4}
    assert orders(spec.borda(ELECTION)) == ["abc"]


def test_copeland_s_duels_go_by_the_voters_who_have_a_preference():
    assert orders(spec.ballot_copeland(SHORT)) == ["acb"]
    assert orders(spec.ballot_copeland(SHORT, unranked="last")) == ["bac"]


def test_kemeny_s_rule_contradicts_the_fewest_preferences():
    assert orders(spec.ballot_kemeny(SHORT)) == ["abc", "acb", "cab"]


@pytest.mark.parametrize("top", ["", "b", "ca", "bca"])
def test_the_plackett_luce_gradient_is_the_derivative_by_each_log_weight(top):
    weights, symbols = {"a": 3, "b": F(1, 2), "c": 1}, {x: sympy.Symbol(x) for x in "abc"}
    log_p = sympy.S(0)
    for i, x in enumerate(top):
        log_p += sympy.log(symbols[x] / sum(w for y, w in symbols.items() if y not in top[:i]))
    expected = {x: (w * log_p.diff(w)).subs(weights) for x, w in symbols.items()}
    assert spec.plackett_luce_gradient(weights, top) == expected
