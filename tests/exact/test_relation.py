from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given

from exactrank import Relation, marginals
from tests.exact.examples import distributions, refused, relation, uniform


def test_a_row_holds_a_label_s_wins_and_the_diagonal_is_ignored():
    r = Relation("ba", [[None, F(1, 3)], [F(2, 3), 0.5]])
    assert r.labels == ("b", "a")
    assert r.matrix == ((0, F(1, 3)), (F(2, 3), 0))
    assert (r["b", "a"], r["a", "b"]) == (F(1, 3), F(2, 3))


def test_pairs_are_completed_by_equation_11():
    r = relation(ca="1/5", ab="1", bc="1/4", cb="3/4")
    assert r.labels == ("c", "a", "b")
    assert r.matrix == ((0, F(1, 5), F(3, 4)), (F(4, 5), 0, 1), (F(1, 4), 0, 0))


def test_restriction_keeps_the_entries():
    part = relation(ab="1/5", ac="1/3", bc="1/7").restricted_to("ca")
    assert (part.labels, part.matrix) == (("c", "a"), ((0, F(2, 3)), (F(1, 3), 0)))


def test_equality_goes_by_label():
    assert {relation(ab="1/3")} == {relation(ba="2/3")}
    assert relation(ab="1/3") != relation(ba="1/3")
    assert hash(relation(ab="1/3")) != hash(relation(ba="1/3"))
    assert relation(ab="1/3") != "ab"
    assert eval(repr(relation(ab="1/3")), {"Relation": Relation, "Fraction": F}) == relation(
        ab="1/3"
    )


def test_the_scalar_may_be_left_out_of_the_type():
    assert Relation[str].__origin__ is Relation


@pytest.mark.parametrize(
    ("matrix", "names"),
    [
        ([[0, 1]], "2 rows"),
        ([[0, 1], [0, 0], [0, 0]], "2 rows"),
        ([[0, 1], [0]], "2 rows"),
        ([[0, 1], [0, 0, 0]], "2 rows"),
        ([[0, F(3, 2)], [F(-1, 2), 0]], "R('a', 'b') … 3/2"),
        ([[0, F(-1, 2)], [F(3, 2), 0]], "R('a', 'b') … -1/2"),
        ([[0, F(1, 2)], [F(1, 3), 0]], "R('a', 'b') … R('b', 'a') … 5/6"),
        ([[0, 1], [1, 0]], "reciprocal"),
        ([[0, F(1, 3)], [F(4, 3), 0]], "reciprocal"),
        ([[0, 0.5], [1, 0]], "R('a', 'b') … float"),
        ([[0, 1], [0.5, 0]], "R('b', 'a') … float"),
    ],
)
def test_bad_matrices(matrix, names):
    with refused(names):
        Relation("ab", matrix)


def test_bad_pairs_and_labels():
    with refused("('a', 'c')"):
        relation(ab=1, bc=1)
    with refused("'a'"):
        relation(aa=1)
    with refused("reciprocal"):
        relation(ab=1, ba=1)
    with refused("'c'"):
        relation(ab=1)["a", "c"]


def test_a_symbol_opposite_a_number_is_taken_on_trust():
    r = sympy.Symbol("r")
    assert Relation("ab", [[0, r], [0, 0]])["a", "b"] == r
    assert Relation("ab", [[0, 0], [r, 0]])["b", "a"] == r


def test_marginals_by_hand():
    r = marginals(uniform("cab", "bca", "bca"))
    assert r.labels == ("a", "b", "c")
    assert r == relation(ab="1/3", ac="0", bc="2/3")


@given(distributions())
def test_marginals_are_equation_24(d):
    r = marginals(d)
    for a in r.labels:
        for b in r.labels:
            assert r[a, b] == sum(p for t, p in d.items() if t.position(a) < t.position(b))
