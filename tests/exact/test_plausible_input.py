"""Input that is near to what the exact layer takes gives the right answer or a clear refusal."""

from collections import Counter
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest

import exactrank as er
from exactrank import spec
from tests.exact.examples import order, refused

AB, BA = order("ab"), order("ba")


def test_the_text_of_a_ranking_is_not_read_as_its_characters():
    with refused("'a>b'"):
        order(str(AB))
    assert order([">", "a>b"]).order == (">", "a>b")


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([1, float("nan")], "NaN"),
        (np.array([1, np.nan, np.nan]), "NaN"),
        (["a", pd.NA], "hashable"),
        (np.eye(2), "hashable"),
    ],
)
def test_a_missing_value_or_a_row_is_no_label(labels, names):
    with refused(names):
        order(labels)


def test_odd_labels_are_labels():
    labels = [None, (1, 2), "a", 0]
    certain = er.Distribution.uniform([order(labels)])
    for aggregator in (er.weighted_voting, er.copeland, er.kemeny, er.ric_p):
        assert list(aggregator(er.marginals(certain)).only().order) == labels


def test_a_series_is_read_by_its_index():
    series = pd.Series({1: 2, 0: 1, 2: 3})
    assert er.Ranking.from_positions(series) == order([0, 1, 2])
    assert er.Distribution.from_weights(series).probability(2) == F(1, 2)
    assert er.PlackettLuce(series).marginals()[1, 0] == F(2, 3)


def test_what_has_no_order_or_no_names_is_refused():
    with refused("positions … set"):
        er.Ranking.from_positions({2, 1})
    with refused("labels … sequence"):
        er.Relation(AB.labels, [[0, 1], [0, 0]])
    with refused("matrix … DataFrame"):
        er.Relation([0, 1], pd.DataFrame([[0, 1], [0, 0]]))
    with refused("weights … mapping"):
        er.PlackettLuce([1, 2, 3])


@pytest.mark.parametrize("mapping", [{AB: 0.5, BA: 0.5}, Counter([AB, BA, BA])])
def test_a_bare_mapping_is_no_distribution(mapping):
    for call in (
        lambda: er.expected_loss(mapping, er.kendall, AB),
        lambda: er.risk_minimizers(mapping, er.kendall),
        lambda: er.marginals(mapping),
    ):
        with refused(f"Distribution … {type(mapping).__name__}"):
            call()


@pytest.mark.parametrize("loss", [er.first_target_error, er.last_target_error])
def test_a_mask_is_not_a_list_of_targets(loss):
    mask = [False, False, True]
    for targets in (mask, np.array(mask), dict(enumerate(mask))):
        with refused("targets"):
            loss(order(range(3)), targets)
    assert loss(order(range(3)), np.flatnonzero(mask)) == 2
    assert loss(order([False, True, None]), iter([True])) == 1


def test_a_choice_function_that_returns_scores_does_not_tie_every_label():
    with refused("choice function"):
        er.iterated_choice("abc", lambda left: {a: ord(a) for a in left}).first()


def test_a_refusal_says_what_to_write_instead():
    with refused("Distribution.from_weights"):
        er.marginals({order("ab"): 1})
    with refused("exactrank.formats.parse_order"):
        order("a>b")
    with refused("Relation.from_pairs"):
        er.Relation("ab", {("a", "b"): 1})


TAKE_A_RELATION = [
    *(er.weighted_votes, er.weighted_voting, er.hard_votes, er.copeland, er.margin, er.couple),
    *(er.is_strictly_transitive, er.kemeny, er.kemeny_search, er.ric_p),
    *(spec.is_strictly_transitive, spec.kemeny, spec.couple, spec.ric_p),
    lambda given: er.kendall_risk(given, AB),
]
TAKE_A_DISTRIBUTION = [
    *(er.sort_by_probability, er.top_label_distribution, er.c_distribution),
    *(er.footrule_median, er.hamming_median),
    lambda given: er.sort_by_probability_over_cost(given, {"a": 1}),
    lambda given: er.condition(given, without="a"),
]


@pytest.mark.parametrize("given", [{"a": 1}, [[0, 1], [0, 0]], np.eye(2), None])
def test_a_bare_container_is_refused_by_every_function(given):
    for function in TAKE_A_RELATION:
        with refused("Relation"):
            function(given)
    for function in TAKE_A_DISTRIBUTION:
        with refused("Distribution"):
            function(given)
    with refused("Optima"):
        er.mean_over_ties(given, er.kendall, AB)


def test_optima_are_built_from_scores_or_from_rankings():
    assert list(er.Optima.from_scores(pd.Series({"a": 1, "b": 2}))) == [BA]
    assert list(er.Optima.from_rankings([BA, AB, BA])) == [AB, BA]
    assert er.Optima.from_rankings([AB, BA], labels="ba").first() == BA
    with refused("scores … mapping"):
        er.Optima.from_scores([1, 2])
    with refused("rankings"):
        er.Optima.from_rankings([])
    with refused("Ranking … str"):
        er.Optima.from_rankings(["ab"])
    with refused("optima … 'c'"):
        er.Optima.from_rankings([AB, order("abc")])


def test_the_start_of_a_ranking_names_weighted_labels_once():
    for top, names in [("aa", "'a' … twice"), ("z", "'z'"), (AB, ".order")]:
        with refused(names):
            spec.plackett_luce_probability({"a": 1, "b": 1}, top)


@pytest.mark.parametrize(
    ("call", "names"),
    [
        (lambda: er.Relation.from_pairs([("a", "b")]), "pairs … mapping"),
        (lambda: er.Relation.from_pairs({"a": {"b": 1}}), "pairs … mapping"),
        (lambda: er.Relation("ab", [0, 1]), "2 rows"),
        (lambda: er.Distribution([F(1, 2), F(1, 2)]), "Fraction(1, 2)"),
        (lambda: er.Distribution.uniform([["a", "b"]]), "hashable"),
        (lambda: er.tally(er.Profile(("a", "b"), [er.Ballot((0, 1), 1)])), "tiers"),
        (lambda: er.tally(er.Profile(("a",), [er.Ballot((("a",),), 1)])), "tiers"),
        (lambda: er.tally(er.Profile(("a",), [((0,),)])), "Ballot"),
    ],
)
def test_the_wrong_nesting_is_named(call, names):
    with refused(names):
        call()
