from fractions import Fraction as F
from itertools import combinations, permutations, product

from hypothesis import given

import exactrank as er
from exactrank.fast.duels import majority_components
from tests.exact.examples import orders, refused, relation, relations


def test_a_cycle_ties_the_hard_votes_but_not_the_soft():
    cycle = relation(ab="3/5", ac="2/5", bc="9/10")
    assert er.hard_votes(cycle) == {"a": 1, "b": 1, "c": 1}
    assert er.copeland(cycle).count == 6
    assert er.weighted_votes(cycle) == {"a": 1, "b": F(13, 10), "c": F(7, 10)}
    assert orders(er.weighted_voting(cycle)) == ["bac"]


def test_tied_alternatives_share_their_borda_points():
    # Three voters say {a, b}, c and two say c, a, b.
    votes = er.weighted_votes(relation(ab="7/10", ac="3/5", bc="3/5"))
    assert [5 * votes[label] for label in "abc"] == [F(13, 2), F(9, 2), 4]


@given(relations(max_labels=6))
def test_components_are_the_classes_of_mutual_reachability(r):
    reaches = {(a, b): a == b or r[a, b] >= F(1, 2) for a, b in product(r.labels, repeat=2)}
    for via, a, b in product(r.labels, repeat=3):
        reaches[a, b] |= reaches[a, via] and reaches[via, b]
    classes = {tuple(b for b in r.labels if reaches[a, b] and reaches[b, a]) for a in r.labels}
    components = majority_components(r)
    assert sorted(components) == sorted(classes)
    assert all(reaches[upper[0], lower[0]] for upper, lower in combinations(components, 2))


def test_strict_stochastic_transitivity_on_all_sign_patterns_of_three_labels():
    for ab, ac, bc in product(["1/3", "1/2", "3/4"], repeat=3):
        r = relation(ab=ab, ac=ac, bc=bc)
        beats = {pair for pair in permutations("abc", 2) if r[pair] > F(1, 2)}
        transitive = all(
            (a, c) in beats for a, b, c in permutations("abc") if {(a, b), (b, c)} <= beats
        )
        assert er.is_strictly_transitive(r) == (len(beats) == 3 and transitive)


def test_the_margin_is_the_closest_duel():
    assert er.margin(relation(ab="9/10", ac="2/5", bc="1/4")) == F(1, 10)
    assert er.margin(relation(ab="1/2")) == 0
    with refused("one label"):
        er.margin(er.Relation("a", [[0]]))
