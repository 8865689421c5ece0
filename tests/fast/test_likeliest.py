from fractions import Fraction
from math import factorial
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactrank import InexactError, LimitError, Relation, couple, ric_p
from exactrank.fast import choice
from exactrank.fast.choice import BITS, Shortcut, error_bound
from tests.fast.instances import TINY, cycle, from_upper, from_wins, relations


@pytest.fixture
def solved(monkeypatch):
    """The sizes of the systems that are solved in full."""
    sizes = []
    monkeypatch.setattr(choice, "couple", lambda r: sizes.append(len(r.labels)) or couple(r))
    return sizes


def from_strengths(strengths):
    return from_upper(
        len(strengths), lambda a, b: Fraction(strengths[a]) / (strengths[a] + strengths[b])
    )


@given(relations(most=8), st.data())
def test_the_shortcut_gives_the_likeliest_of_any_labels(relation, data):
    shortcut = Shortcut(relation)
    subsets = st.sets(st.sampled_from(relation.labels), min_size=1).map(sorted)
    for remaining in [relation.labels, *data.draw(st.lists(subsets, max_size=4))]:
        p = couple(relation.restricted_to(remaining))
        greatest = max(value for _, value in p.items())
        assert shortcut.likeliest(remaining) == [a for a, value in p.items() if value == greatest]


def bound(rows, p):
    inflows = [sum(r * x for r, x in zip(row, p, strict=True)) for row in rows]
    return error_bound(inflows, [sum(column) for column in zip(*rows, strict=True)], p)


@given(relations(most=6), st.data())
def test_the_error_bound_holds_for_any_guess(relation, data):
    rows = [[int(r * 2**BITS) for r in row] for row in relation.matrix]
    solution = [p for _, p in couple(relation).items()]
    noise = st.integers(0, 2 ** data.draw(st.sampled_from([0, 50, 200])))
    guess = [int(p * 2**200) + data.draw(noise) for p in solution]
    distance = sum(abs(x - p * sum(guess)) for x, p in zip(guess, solution, strict=True))
    assert distance <= bound(rows, guess)


def test_the_error_bound_by_hand():
    # R_01 = 3/4, so the solution with sum 8 is (6, 2), and (4, 4) is 4 from it. Rounding adds 1.
    rows = [[0, 3 << BITS - 2], [1 << BITS - 2, 0]]
    assert bound(rows, [4, 4]) == 4 + 1
    assert bound(rows, [6 << BITS, 2 << BITS]) == 2 * 2 * 8 + 1


def test_many_labels_need_no_elimination(solved):
    # By Lemma 4, RIC-P sorts by strength. Labels of one strength are twins.
    strengths = [*Random(0).sample(range(1000, 1060), 60), 1030, 1030]
    optima = ric_p(from_strengths(strengths))
    assert [strengths[a] for a in optima.first().order] == sorted(strengths, reverse=True)
    assert (optima.count, solved) == (factorial(3), [])


def test_strengths_far_apart_do_not_overflow(solved):
    powers = Random(0).sample(range(0, 400, 10), 40)
    optima = ric_p(from_strengths([2**k for k in powers]))
    assert ([powers[a] for a in optima.only().order], solved) == (sorted(powers, reverse=True), [])


def test_a_near_tie_is_solved_in_full_among_the_labels_that_can_win(solved):
    leaders = from_strengths([1, 2, 2 + TINY])
    relation = from_upper(12, lambda a, b: leaders[a - 9, b - 9] if a >= 9 else 0)
    assert ric_p(relation).only().order == tuple(range(11, -1, -1))
    assert solved == [3]


def test_a_tie_by_symmetry_needs_no_elimination(solved):
    assert Shortcut(cycle(9)).likeliest(range(9)) == list(range(9))

    def two_rings(a, b):
        """The rotations of 0 to 6 and of 7 to 11, where the second ring wins two duels in three."""
        size = 7 if b < 7 else 5
        return Fraction(1, 3) if a < 7 <= b else Fraction(size - (b - a), size)

    relation = from_upper(12, two_rings)
    assert Shortcut(relation).likeliest(range(12)) == [7, 8, 9, 10, 11]
    assert solved == []
    assert choice.likeliest(relation, range(12)) == [7, 8, 9, 10, 11]


def test_a_broken_symmetry_is_no_tie(solved):
    relation = from_upper(9, lambda a, b: Fraction(9 - (b - a), 9) - TINY * ((a, b) == (2, 5)))
    assert Shortcut(relation).likeliest(range(9)) == [5]
    assert solved == [9]


def test_few_labels_take_the_plain_path(solved):
    ric_p(from_strengths(range(1, 9))).first()
    assert solved == [8, 7, 6, 5, 4, 3, 2]
    ric_p(from_strengths(range(1, 10))).first()
    assert len(solved) == 7


def test_the_budget_and_the_refusal_of_symbols_hold_for_many_labels():
    from sympy import Symbol

    with pytest.raises(LimitError, match="max_subsets"):
        _ = ric_p(from_wins(9, set()), max_subsets=100).count
    with pytest.raises(InexactError, match="relation"):
        ric_p(Relation(range(9), [[Symbol("r")] * 9] * 9))
    with pytest.raises(InexactError, match="probability"):
        ric_p(Relation.from_pairs({("a", "b"): Symbol("r")})).first()
