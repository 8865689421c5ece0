"""The enumerations, the unknown distribution and the linear programs that the checks rest on."""

from fractions import Fraction
from itertools import permutations
from operator import eq, ge, gt, le, lt, mul, ne

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from exactrank import weighted_votes
from exactrank_proofs import families
from exactrank_proofs.claims.spearman import relation_with_votes
from exactrank_proofs.claims.unknowns import Affine, polynomials, positives, same
from exactrank_proofs.simplex import maximize, solve_game


@pytest.mark.parametrize(("m", "fubini"), [(1, 1), (2, 3), (3, 13), (4, 75), (5, 541)])
def test_weak_orders_are_all_there(m, fubini):
    orders = list(families.weak_orders(range(m)))
    assert (
        len({tuple(families.levels(tiers).values()) for tiers in orders}) == len(orders) == fubini
    )
    assert len({tuple(map(len, tiers)) for tiers in families.tie_patterns(m)}) == 2 ** (m - 1)


@pytest.mark.parametrize("m", [2, 3, 4, 5])
def test_renaming_the_chosen_tournaments_gives_them_all(m):
    renamed = {
        frozenset((name[a], name[b]) for a, b in tournament)
        for tournament in families.tournaments_up_to_renaming(m)
        for name in permutations(range(m))
    }
    assert renamed == set(families.tournaments(m))
    assert len(renamed) == 2 ** (m * (m - 1) // 2)


def test_seven_labels_extend_the_56_classes_of_six():
    assert len(set(families.tournaments_up_to_renaming(7))) == 56 * 2**6


def test_the_built_relations_have_votes_in_the_order_asked_for():
    for tiers in families.weak_orders(range(4)):
        scores = families.levels(tiers)
        votes = weighted_votes(relation_with_votes(scores))
        assert all((votes[a] > votes[b]) == (scores[a] > scores[b]) for a in votes for b in votes)


def test_digits_are_positions():
    assert families.from_digits("2413", 5).order == (2, 0, 3, 1, 4)


def test_affine_forms_are_equal_if_they_are_on_every_distribution():
    p, q = Affine(2, {0: 1}), Affine(2, {1: 1})
    assert same(p + q, 1)
    assert same(1 - p, q)
    assert not same(q, p)
    assert ((3 * p - q) / 2 + 1).values() == [Fraction(5, 2), Fraction(1, 2)]
    assert (2 * p + 1).as_expr() == 2 * sympy.Symbol("p0") + 1


@pytest.mark.parametrize("step", [lambda p: p * p, lambda p: p / p, lambda p: p * 0.5, bool, max])
def test_nothing_but_affine_steps_are_possible(step):
    p = Affine(2, {0: 1})
    with pytest.raises(TypeError):
        step((p, 1 - p) if step is max else p)


UNKNOWNS = {
    "affine": Affine(2, {0: 1}),
    "polynomial": polynomials("x", count=1)[0][0],
    "rational": positives("x", count=1)[0][0],
    "factored": positives("x", count=1, factored=True)[0][0],
}


@pytest.mark.parametrize("compare", [eq, ne, lt, le, gt, ge])
@pytest.mark.parametrize("kind", UNKNOWNS)
def test_comparing_an_unknown_with_a_number_raises(kind, compare):
    for sides in permutations([UNKNOWNS[kind], Fraction(1, 2)]):
        with pytest.raises(TypeError):
            compare(*sides)
    with pytest.raises(TypeError, match="unhashable"):
        _ = UNKNOWNS[kind] in {Fraction(1, 2)}


@pytest.mark.parametrize("kind", ["affine", "polynomial"])
def test_an_unknown_that_may_be_zero_is_not_compared_with_zero(kind):
    with pytest.raises(TypeError, match="a branch goes unseen"):
        _ = UNKNOWNS[kind] == 0


def test_a_comparison_that_no_value_changes_is_answered():
    [[a, b]] = positives("x", count=2)
    assert 0 < a / (a + b) < 1
    assert a / (a + b) + b / (a + b) == 1
    with pytest.raises(TypeError):
        _ = a == b


def matrices(rows, columns):
    row = st.lists(st.integers(-3, 3), min_size=columns, max_size=columns)
    return st.lists(row, min_size=rows, max_size=rows)


@given(matrices(5, 4), st.lists(st.integers(0, 2), min_size=4, max_size=4))
def test_simplex_agrees_with_scipy_and_proves_its_answer(matrix, b):
    c, *a = matrix
    solution = maximize(c, a, b)
    peer = linprog([-x for x in c], a, b, options={"presolve": False})
    assert (solution is None) == (peer.status == 3)
    if solution:
        x, y = solution.point, solution.multipliers
        assert float(solution.value) == pytest.approx(-peer.fun)
        assert sum(map(mul, c, x)) == solution.value == sum(map(mul, b, y))
        assert min(*x, *y) >= 0
        assert all(sum(map(mul, row, x)) <= bound for row, bound in zip(a, b, strict=True))
        assert all(sum(row[j] * z for row, z in zip(a, y, strict=True)) >= c[j] for j in range(4))


@given(matrices(4, 3))
def test_both_mixtures_secure_the_value_of_a_game(payoffs):
    game = solve_game(payoffs)
    assert sum(game.point) == sum(game.multipliers) == 1
    assert max(sum(map(mul, row, game.point)) for row in payoffs) == game.value
    assert min(sum(map(mul, c, game.multipliers)) for c in zip(*payoffs, strict=True)) == game.value
