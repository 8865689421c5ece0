"""Coupling and iterated choice: symbols, budgets and bad choices."""

from fractions import Fraction as F
from itertools import combinations

import pytest
import sympy

import exactrank as er
from exactrank.fast.choice import solve
from tests.exact.examples import order, orders, refused


def test_coupling_is_generic_in_its_scalar():
    _, x, y = sympy.field("x y", sympy.QQ)
    p = er.couple(er.PlackettLuce({"a": x, "b": y, "c": 1}).marginals())
    assert dict(p.items()) == {"a": x / (x + y + 1), "b": y / (x + y + 1), "c": 1 / (x + y + 1)}


def test_the_solver_exchanges_rows_and_refuses_a_singular_system():
    assert solve([[0, 2, 3], [F(1, 2), 1, 1]]) == [-1, F(3, 2)]
    with refused("solution"):
        solve([[1, 2, 3], [2, 4, 6]])


def test_the_solver_takes_a_lone_symbol_among_numbers():
    _, x = sympy.field("x", sympy.QQ)
    assert solve([[x, 1, 2], [0, 2, 1]]) == [3 / (2 * x), x**0 / 2]


def test_one_order_can_be_tested_where_counting_is_past_the_budget():
    drawn = er.Relation.from_pairs(dict.fromkeys(combinations(range(8), 2), F(1, 2)))
    optima = er.ric_p(drawn, max_subsets=20)
    assert order(range(8)).reversed() in optima
    with refused("20 … max_subsets", er.LimitError):
        _ = optima.count


def test_algorithm_1_asks_again_after_each_choice():
    choices = {("a", "b", "c"): ["a", "b"], ("b", "c"): {"c"}, ("a", "c"): ("a",)}
    assert orders(er.iterated_choice("abc", choices.get)) == ["acb", "bac"]


@pytest.mark.parametrize("chosen", ["a", [], ["z"], ["a", "z"], None])
def test_a_bad_choice_is_named(chosen):
    with refused(f"{chosen!r} … ['a', 'b']"):
        er.iterated_choice("ab", lambda _: chosen).first()


def test_a_zero_in_disguise_is_no_pivot():
    x, y = sympy.symbols("x y")
    one = (x + 1) ** 2 - x**2 - 2 * x
    relation = er.Relation.from_pairs({("a", "b"): one, ("a", "c"): one, ("b", "c"): y})
    assert dict(er.couple(relation).items()) == {"a": 1, "b": 0, "c": 0}
