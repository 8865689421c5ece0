"""HF section 3: the ranking error and the position error. Every value is worked by hand."""

from fractions import Fraction as F

import pytest
from hypothesis import given

from exactrank import Distribution, LimitError, spec
from tests.exact.examples import order, ranking_pairs

# The labels a to e stand at 2, 4, 1, 3, 5 in the prediction, and at 1, 2, 3, 4, 5 in truth.
PREDICTED, TRUE = order("cadbe"), order("abcde")


def for_each_target(loss, *arguments):
    return [loss(PREDICTED, target, *arguments) for target in "abcde"]


def test_eq_4_spearman_sums_the_squared_differences_of_positions():
    assert spec.spearman(PREDICTED, TRUE) == 1 + 4 + 4 + 1 + 0


def test_eq_4_rho_scales_it_from_1_to_minus_1():
    assert [spec.spearman_rho(r, TRUE) for r in (TRUE, PREDICTED, TRUE.reversed())] == [1, 0.5, -1]


def test_eq_5_the_footrule_sums_the_absolute_differences():
    assert spec.footrule(PREDICTED, TRUE) == 1 + 2 + 2 + 1 + 0


def test_eq_6_kendall_counts_the_discordant_pairs():
    assert spec.kendall(PREDICTED, TRUE) == len(["ca", "cb", "db"])


def test_eq_6_tau_scales_it_from_1_to_minus_1():
    taus = [spec.kendall_tau(r, TRUE) for r in (TRUE, PREDICTED, TRUE.reversed())]
    assert taus == [1, F(2, 5), -1]


@given(ranking_pairs(max_labels=7))
def test_section_3_1_kendall_is_the_number_of_swaps_of_neighbours_that_sort(pair):
    predicted, true = pair
    labels, swaps = list(predicted.order), 0
    while wrong := [i for i in range(1, len(labels)) if true.prefers(labels[i], labels[i - 1])]:
        labels.insert(wrong[0] - 1, labels.pop(wrong[0]))
        swaps += 1
    assert spec.kendall(predicted, true) == swaps


def test_section_3_1_cayley_is_the_fewest_swaps_of_any_two_labels():
    orders = ["abcde", "ebcda", "edcba", "cadbe", "bcdea"]
    assert [spec.cayley(order(o), TRUE) for o in orders] == [0, 1, 2, 3, 4]


def test_section_3_1_ulam_is_the_fewest_moves_of_one_label():
    orders = ["abcde", "bcdea", "cadbe", "dcbae", "edcba"]
    assert [spec.ulam(order(o), TRUE) for o in orders] == [0, 1, 2, 3, 4]


def test_eq_7_hamming_counts_the_labels_that_are_out_of_place():
    assert spec.hamming(PREDICTED, TRUE) == len("abcd")


def test_section_3_2_the_position_error_is_the_position_of_the_target():
    assert for_each_target(spec.position_error) == [2, 4, 1, 3, 5]


def test_eq_8_normalized_it_runs_from_0_to_1():
    assert for_each_target(spec.normalized_position_error) == [F(1, 4), F(3, 4), 0, F(2, 4), 1]


def test_eq_9_the_c_distribution_accumulates_the_position_of_the_target():
    c = spec.c_distribution(Distribution.uniform((PREDICTED, target) for target in "cdda"))
    assert c.values == (F(1, 4), F(2, 4), 1, 1, 1)
    assert c.position_error == F(1 + 3 + 3 + 2, 4)


def test_section_3_3_top_k_is_0_if_the_target_is_among_the_first_k():
    assert for_each_target(spec.top_k, 2) == [0, 1, 0, 1, 1]


def test_section_3_3_the_weighted_error_is_the_weight_of_the_position():
    assert for_each_target(spec.weighted_position_error, [0, 5, 5, 7, 9]) == [5, 7, 0, 5, 9]


def test_section_3_3_search_costs_every_test_up_to_the_target():
    costs = {"a": 1, "b": 10, "c": 100, "d": 1000, "e": 0}
    assert for_each_target(spec.search_cost, costs) == [101, 1111, 100, 1101, 1111]


def test_section_3_3_with_several_targets_the_others_count_above_the_first_or_the_last():
    assert spec.first_target_error(PREDICTED, ["b", "a"]) == len("c")
    assert spec.last_target_error(PREDICTED, ["b", "a"]) == len("cd")


@pytest.mark.parametrize("loss", [spec.cayley, spec.ulam])
def test_the_limit_on_labels_is_a_parameter(loss):
    assert loss(order("bacdefghijkl"), order("abcdefghijkl"), max_labels=12) == 1
    with pytest.raises(LimitError, match="max_labels"):
        loss(order("abc"), order("abc"), max_labels=2)
