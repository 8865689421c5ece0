"""No float enters the exact layer, and none leaves it."""

import re
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

import exactrank as er
from exactrank.errors import needs_extra, require_within
from exactrank.scalar import exact, scalar, scale_to_integers, total, whole
from tests.exact.examples import order, refused, relation, uniform

AB = order("ab")
DOORS = [
    ("P(a)", lambda x: er.Distribution({"a": x, "b": F(1, 2)})),
    ("a weight", lambda x: er.Distribution.from_weights({"a": x})),
    ("R('a', 'b')", lambda x: er.Relation("ab", [[0, x], [F(1, 2), 0]])),
    ("R('b', 'a')", lambda x: er.Relation("ab", [[0, F(1, 2)], [x, 0]])),
    ("R('b', 'a')", lambda x: er.Relation.from_pairs({("b", "a"): x})),
    ("R('c', 'a')", lambda x: er.Relation.from_pairs({("a", "b"): 1, ("c", "a"): x})),
    ("the weight of position 2", lambda x: er.weighted_position_error(AB, "a", [0, x])),
    ("the cost of label 'b'", lambda x: er.search_cost(AB, "a", {"a": 1, "b": x})),
    ("k", lambda x: er.top_k(AB, "a", x)),
    ("the position of label 0", lambda x: er.Ranking.from_positions([x])),
    ("the value of the loss", lambda x: er.expected_loss(uniform("ab"), lambda *_: x, AB)),
    (
        "the value of the loss",
        lambda x: er.mean_over_ties(er.kemeny(relation(ab=1)), lambda *_: x, "a"),
    ),
    ("the weight of label 'a'", lambda x: er.PlackettLuce({"a": x})),
    ("phi", lambda x: er.Mallows(AB, x)),
    ("the size of the sample", lambda x: er.Mallows(AB, 1).sample(x, seed=0)),
    ("C(1)", lambda x: er.CDistribution([x, 1])),
]
X = sympy.Symbol("x")
INEXACT = [
    *(0.5, 1.0, np.float32(0.5), float("nan"), float("inf"), Decimal("0.5"), "1/2", True, None),
    *(sympy.Float(0.5), X / 2.0, sympy.sqrt(2), sympy.ring("x", sympy.RR)[1]),
]


@pytest.mark.parametrize(("name", "door"), DOORS)
def test_an_inexact_number_is_refused_by_name(name, door):
    for number in INEXACT:
        with pytest.raises(er.InexactError, match=f"^{re.escape(name)} "):
            door(number)


def test_the_refusal_of_a_float_shows_both_conversions():
    with refused("p … Fraction('0.1') … 1/10 … Fraction(0.1) … 3602879701896397/36028797018963968"):
        exact(0.1, "p")
    with refused("p … True"):
        scalar(True, "p")
    with refused("k … 1.0"):
        whole(1.0, "k")


@pytest.mark.parametrize("three", [3, F(3), np.int8(3), sympy.Integer(3)])
def test_other_exact_numbers_become_fractions_of_python_ints(three):
    converted = scalar(three, "x")
    assert converted == 3
    assert (type(converted), type(converted.numerator)) == (F, int)


@pytest.mark.parametrize("x", [X, sympy.ring("x", sympy.QQ)[1], sympy.field("x", sympy.QQ)[1]])
def test_symbols_pass_as_scalars_but_cannot_be_sorted(x):
    assert scalar(x, "x") is x
    symbolic = er.Relation.from_pairs({("a", "b"): x})
    for aggregator in (er.copeland, er.kemeny, er.margin):
        with refused("relation", er.InexactError):
            aggregator(symbolic)
    with refused("score … 'a'", er.InexactError):
        er.weighted_voting(symbolic)
    with refused("phi", er.InexactError):
        er.Mallows(AB, x).sample(1, seed=0)
    with refused("weight", er.InexactError):
        er.PlackettLuce({"a": x}).sample(1, seed=0)


@pytest.mark.parametrize("labels", ["a", "ab", "abc"])
def test_results_are_fractions_even_when_every_input_is_an_int(labels):
    ranking = order(labels)
    certain = er.Distribution({ranking: 1})
    r = er.marginals(certain)
    models = er.PlackettLuce(dict.fromkeys(labels, 1)), er.Mallows(ranking, 1)
    results = [
        *(entry for row in r.matrix for entry in row),
        *er.weighted_votes(r).values(),
        *er.hard_votes(r).values(),
        *dict(er.couple(r).items()).values(),
        *dict(er.top_label_distribution(certain).items()).values(),
        er.kendall_risk(r, ranking),
        er.expected_loss(certain, er.kendall, ranking),
        er.mean_over_ties(er.kemeny(r), er.position_error, "a"),
        er.weighted_position_error(ranking, "a", [1] * len(labels)),
        er.search_cost(ranking, "a", dict.fromkeys(labels, 1)),
        *(model.probability(ranking) for model in models),
        *(entry for model in models for row in model.marginals().matrix for entry in row),
        certain.probability(None),
    ]
    assert {type(result) for result in results} == {F}


def test_sums_and_common_denominators():
    assert total([]) == 0
    assert total([F(1, 2), F(1, 3)]) == F(5, 6)
    assert scale_to_integers([F(1, 4), F(5, 6), F(-2)]) == [3, 10, -24]


def test_a_limit_is_named_with_the_argument_that_lifts_it():
    require_within(1000, 1000, "rows")
    with refused("rows … 1,001 … 1,000", er.LimitError):
        require_within(1001, 1000, "rows")
    with refused("rows … 10^18 … 5 … n", er.LimitError):
        require_within(10**5000, 5, "rows", "n")
    with refused("1,000,000,000,000,000,000", er.LimitError):
        require_within(10**18, 5, "rows")
    with refused("10^18", er.LimitError):
        require_within(10**18 + 1, 5, "rows")


def test_a_missing_extra_is_named():
    expected = refused("[plot]", er.MissingExtraError)
    with expected, needs_extra("plot", "a plot"):
        import no_such_module  # noqa: F401
