"""CV's slides, sampled. Their rates are asymptotic, and are not tested."""

from fractions import Fraction as F
from functools import partial
from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from exactrank import Distribution, all_rankings, spec
from tests.exact.examples import order, orders, relation, relations

DISTINCT_WEIGHTS = st.lists(st.integers(1, 9), min_size=4, max_size=4, unique=True)
ETA = DISTINCT_WEIGHTS.map(lambda w: Distribution.from_weights(zip("abcd", w, strict=True)))
TRANSITIVE = relations(max_labels=4).filter(spec.is_strictly_transitive)


def btlp(eta):
    probability = partial(spec.plackett_luce_probability, dict(eta.items()))
    return Distribution({r: probability(r.order) for r in all_rankings("abcd")})


def test_assumption_1_strict_transitivity_rules_out_draws_and_cycles():
    assert spec.is_strictly_transitive(relation(ab="2/3", bc="2/3", ac="3/5"))
    assert not spec.is_strictly_transitive(relation(ab="2/3", bc="2/3", ac="2/5"))
    assert not spec.is_strictly_transitive(relation(ab="1/2", bc="2/3", ac="3/5"))


def test_copeland_s_score_counts_wins_and_half_of_the_draws():
    r = relation(ab="1/2", ac="49/100", bc="51/100")
    assert spec.hard_votes(r) == {"a": F(1, 2), "b": F(3, 2), "c": 1}
    assert orders(spec.copeland(r)) == ["bca"]


@given(TRANSITIVE)
def test_under_assumption_1_copeland_s_order_is_the_one_kendall_optimum(r):
    assert spec.copeland(r).only() == spec.kemeny(r).only()


def test_assumption_2_the_margin_is_that_of_the_closest_duel():
    assert spec.margin(relation(ab="9/10", ac="2/5", bc="1/4")) == F(1, 10)


@given(TRANSITIVE)
def test_assumption_2_each_wrong_pair_costs_twice_the_margin(r):
    best = spec.copeland(r).only()
    for ranking in all_rankings(r.labels):
        excess = spec.kendall_risk(r, ranking) - spec.kendall_risk(r, best)
        assert excess >= 2 * spec.margin(r) * spec.kendall(ranking, best)


def test_definition_3_btlp_draws_each_label_in_proportion_to_its_weight():
    weights = {"a": 3, "b": 2, "c": 1}
    assert spec.plackett_luce_probability(weights, "abc") == F(3, 6) * F(2, 3)
    assert spec.plackett_luce_probability(weights, "c") == F(1, 6)


@given(ETA)
def test_lemma_4_its_top_label_has_the_law_eta_and_its_duels_are_eta_s_conditionals(eta):
    assert spec.top_label_distribution(btlp(eta)) == eta
    r, p = spec.marginals(btlp(eta)), eta.probability
    assert all(r[a, b] == p(a) / (p(a) + p(b)) for a, b in permutations("abcd", 2))


@given(ETA)
def test_one_vs_one_with_bayes_duels_gives_the_bayes_ranking(eta):
    assert spec.copeland(spec.marginals(btlp(eta))) == spec.sort_by_probability(eta)


@given(ETA, st.integers(1, 4))
def test_proposition_7_the_bayes_ranking_has_the_least_top_k_risk(eta, k):
    best = spec.risk_minimizers(eta, partial(spec.top_k, k=k), labels="abcd")
    assert spec.sort_by_probability(eta).only() in best


def test_beside_btlp_mallows_falls_by_phi_for_each_wrong_pair():
    phi = F(2, 5)
    z = 1 + 2 * phi + 2 * phi**2 + phi**3
    assert spec.mallows_probability(order("bca"), phi, order("abc")) == phi**2 / z
