"""Hopeless work is refused before it takes time or memory."""

import pytest

from exactrank import LimitError, spec
from tests.exact.examples import order, refused, uniform

SET_UP = """
from fractions import Fraction
from itertools import combinations
import exactrank as er
many = er.Ranking.from_order(range(100_000))
drawn = dict.fromkeys(combinations(range(40), 2), Fraction(1, 2))
"""


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        ("er.PlackettLuce(dict.fromkeys(range(40), 1)).distribution()", "max_labels"),
        ("er.risk_minimizers(er.Distribution({many: 1}), er.ulam)", "max_evaluations"),
        (
            "er.mean_over_ties(er.copeland(er.Relation.from_pairs(drawn)), er.position_error, 0)",
            "max_evaluations",
        ),
        ("er.kemeny(er.Relation.from_pairs(drawn | {(0, 1): 1}))", "max_labels"),
        ("er.spec.ric_p(er.Relation.from_pairs(drawn))", "max_labels"),
        ("er.ric_p(er.Relation.from_pairs(drawn)).count", "max_subsets"),
    ],
)
def test_each_limit_refuses_under_a_cap(capped, call, argument):
    last_line = capped(SET_UP + call).err.splitlines()[-1]
    assert last_line.startswith("exactrank.errors.LimitError")
    assert f"raise {argument} to go further" in last_line


def test_the_plain_definitions_refuse_what_only_the_fast_ones_can_do():
    ten = order(range(10))
    for call in (
        lambda: spec.cayley(ten, ten.reversed()),
        lambda: spec.ulam(ten, ten.reversed()),
        lambda: spec.kemeny(spec.marginals(uniform(range(10)))),
        lambda: spec.mallows_probability(ten, 1, ten),
    ):
        with refused("10", LimitError):
            call()
