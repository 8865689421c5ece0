"""HF section 6. The theorems are sampled here; `exactrank verify` covers every distribution."""

from fractions import Fraction as F
from functools import partial
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from exactrank import Distribution, Relation, spec
from tests.exact.examples import orders, relation, relations


def by_label(least):
    values = st.lists(st.integers(least, 3), min_size=4, max_size=4).filter(any)
    return values.map(lambda numbers: dict(zip("abcd", numbers, strict=True)))


CLASSES = by_label(0).map(Distribution.from_weights)
POSSIBLE_CLASSES = by_label(1).map(Distribution.from_weights)


def minimisers(p, loss, **parameters):
    return spec.risk_minimizers(p, partial(loss, **parameters), labels="abcd")


def conditionals(classes):
    p = classes.probability
    return Relation.from_pairs({(a, b): p(a) / (p(a) + p(b)) for a, b in combinations("abcd", 2)})


@given(CLASSES)
def test_theorem_3_sorting_by_probability_minimises_the_position_error(p):
    assert spec.sort_by_probability(p) == minimisers(p, spec.normalized_position_error)


@given(CLASSES, st.lists(st.integers(0, 3), min_size=4, max_size=4).map(sorted))
def test_theorem_3_and_every_weighted_position_error(p, weights):
    best = minimisers(p, spec.weighted_position_error, weights=weights)
    assert all(ranking in best for ranking in spec.sort_by_probability(p))


@given(CLASSES, by_label(1))
def test_theorem_3_with_costs_sort_by_probability_over_cost(p, costs):
    best = minimisers(p, spec.search_cost, costs=costs)
    assert spec.sort_by_probability_over_cost(p, costs) == best


def test_eq_19_conditioning_rescales_the_other_labels():
    p = Distribution({"a": F(1, 6), "b": F(1, 2), "c": F(1, 3)})
    assert dict(spec.condition(p, without="b").items()) == {"a": F(1, 3), "c": F(2, 3)}


def test_algorithm_1_ric_chooses_again_among_the_labels_that_remain():
    choices = {("a", "b", "c"): ["a", "b"], ("b", "c"): ["c"], ("a", "c"): ["a"]}
    assert orders(spec.iterated_choice("abc", choices.get)) == ["acb", "bac"]


@given(POSSIBLE_CLASSES)
def test_eq_20_coupling_recovers_the_probabilities_from_their_conditionals(p):
    assert spec.couple(conditionals(p)) == p


@given(relations(max_labels=6))
def test_eq_21_has_a_solution_for_every_relation(r):
    p = dict(spec.couple(r).items())
    for i in p:
        assert p[i] == sum(r[i, j] * (p[i] + p[j]) for j in p if j != i) / (len(p) - 1)


def test_section_6_4_ric_p_couples_again_in_each_round_and_so_is_not_one_sort():
    r = relation(ab="9/10", ac="3/5", bc="3/5")
    assert dict(spec.couple(r).items()) == {"a": F(33, 56), "b": F(9, 56), "c": F(1, 4)}
    assert orders(spec.ric_p(r)) == ["abc"]


@given(POSSIBLE_CLASSES)
def test_lemma_4_each_round_has_the_true_conditional_probabilities(p):
    assert spec.couple(conditionals(p).restricted_to("abd")) == spec.condition(p, without="c")


@given(POSSIBLE_CLASSES)
def test_lemma_4_so_ric_p_gives_the_orders_of_theorem_3(p):
    assert spec.ric_p(conditionals(p)) == spec.sort_by_probability(p)
