"""HF section 5. The theorems are sampled here; `exactrank verify` covers every distribution."""

from fractions import Fraction as F

import pytest
from hypothesis import given

from exactrank import Distribution, Ranking, all_rankings, spec
from tests.exact.examples import distributions, order, orders, relation, uniform


def by_positions(*spelled):
    return Distribution.uniform(Ranking.from_positions([*map(int, digits)]) for digits in spelled)


P, OTHER_P = by_positions("1234", "4321"), by_positions("2143", "3412")


def share_no_optimum(first, second, loss):
    assert spec.marginals(first) == spec.marginals(second)
    return not set(spec.risk_minimizers(first, loss)) & set(spec.risk_minimizers(second, loss))


def test_eq_14_risk_is_the_expected_loss():
    assert spec.expected_loss(uniform("abc", "bac", "cba"), spec.kendall, order("abc")) == F(4, 3)


def test_eq_15_the_true_relation_holds_the_probabilities_of_pairs():
    assert spec.marginals(uniform("cab", "bca", "bca")) == relation(ab="1/3", ac="0", bc="2/3")


def test_eq_16_the_best_predictions_are_all_those_of_least_risk():
    optima = spec.risk_minimizers(uniform("abc", "bca", "cab"), spec.kendall)
    assert orders(optima) == ["abc", "bca", "cab"]


@given(distributions())
def test_theorem_1_voting_minimises_spearman_risk(d):
    assert spec.weighted_voting(spec.marginals(d)) == spec.risk_minimizers(d, spec.spearman)


@given(distributions())
def test_eq_17_the_relation_gives_the_kendall_risk(d):
    r = spec.marginals(d)
    for ranking in all_rankings(r.labels):
        assert spec.kendall_risk(r, ranking) == spec.expected_loss(d, spec.kendall, ranking)


@given(distributions())
def test_theorem_2_kemeny_s_rule_minimises_kendall_risk(d):
    assert spec.kemeny(spec.marginals(d)) == spec.risk_minimizers(d, spec.kendall)


def test_section_5_2_the_likeliest_ranking_minimises_the_0_1_loss():
    assert orders(spec.risk_minimizers(uniform("bca", "abc", "bca"), spec.zero_one)) == ["bca"]


def test_eq_18_two_distributions_have_one_relation():
    assert P != OTHER_P
    assert {spec.marginals(d)[a, b] for d in (P, OTHER_P) for a in range(4) for b in range(a)} == {
        F(1, 2)
    }


@pytest.mark.parametrize("loss", [spec.zero_one, spec.footrule, spec.hamming, spec.cayley])
def test_section_5_2_so_the_relation_cannot_minimise(loss):
    assert share_no_optimum(P, OTHER_P, loss)


def test_section_5_2_nor_ulam_though_that_takes_another_pair_than_eq_18():
    assert not share_no_optimum(P, OTHER_P, spec.ulam)
    first, second = by_positions("1234", "2143", "2413"), by_positions("1243", "1423", "3124")
    assert share_no_optimum(first, second, spec.ulam)


def test_section_5_2_the_medians_need_the_whole_distribution():
    both = uniform("abc", "cba")
    assert orders(spec.footrule_median(both)) == orders(spec.hamming_median(both)) == ["abc", "cba"]


@given(distributions())
def test_section_5_2_voting_is_within_5_times_the_least_kendall_risk(d):
    r = spec.marginals(d)
    least = spec.kendall_risk(r, spec.kemeny(r).first())
    assert all(spec.kendall_risk(r, ranking) <= 5 * least for ranking in spec.weighted_voting(r))
