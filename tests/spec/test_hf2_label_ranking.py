"""HF section 2: rankings, and distributions over them."""

from fractions import Fraction as F

import pytest

from exactrank import Distribution, Ranking, spec
from tests.exact.examples import order

EXAMPLE = Distribution.from_weights({order("abc"): 5, order("cba"): 3, order("bac"): 2})


def test_eq_1_a_ranking_lists_the_labels_by_position():
    assert Ranking.from_positions({"a": 2, "b": 4, "c": 1, "d": 3}).order == tuple("cadb")


def test_eq_2_a_distribution_gives_each_ranking_a_probability():
    assert (EXAMPLE.probability(order("cba")), EXAMPLE.probability(order("acb"))) == (F(3, 10), 0)


def test_eq_3_its_top_label_has_class_probabilities():
    top = spec.top_label_distribution(EXAMPLE)
    assert dict(top.items()) == {"a": F(5, 10), "b": F(2, 10), "c": F(3, 10)}


@pytest.mark.parametrize(
    ("loss", "risk", "least"),
    [
        (spec.spearman, "4", "14/5"),
        (spec.footrule, "3", "8/5"),
        (spec.kendall, "3/2", "11/10"),
        (spec.cayley, "3/2", "1/2"),
        (spec.ulam, "1", "4/5"),
        (spec.hamming, "5/2", "1"),
        (spec.zero_one, "1", "1/2"),
    ],
)
def test_section_2_2_sorting_by_top_label_does_not_minimise(loss, risk, least):
    by_top_label = spec.sort_by_probability(spec.top_label_distribution(EXAMPLE)).only()
    assert by_top_label == order("acb")
    assert spec.expected_loss(EXAMPLE, loss, by_top_label) == F(risk)
    assert spec.expected_loss(EXAMPLE, loss, spec.risk_minimizers(EXAMPLE, loss).first()) == F(
        least
    )
