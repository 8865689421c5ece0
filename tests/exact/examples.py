"""Short spellings and generators for the tests of the exact layer."""

import re
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import strategies as st

from exactrank import Distribution, InvalidInputError, Ranking, Relation

order = Ranking.from_order


def orders(optima):
    """The optima as strings, for one-letter labels."""
    return ["".join(ranking.order) for ranking in optima]


def uniform(*spelled):
    return Distribution.uniform(map(order, spelled))


def relation(**pairs):
    """`relation(ab="3/5")` has R(a, b) = 3/5."""
    return Relation.from_pairs({tuple(pair): Fraction(r) for pair, r in pairs.items()})


def refused(names, kind=InvalidInputError):
    """Expect an error that holds each of the names, which "…" parts, as whole words."""
    each = (rf"(?=.*(?<!\w){re.escape(name)}(?!\w))" for name in names.split(" … "))
    return pytest.raises(kind, match="(?s)" + "".join(each))


def rankings(m):
    return st.permutations("abcdefghijkl"[:m]).map(order)


@st.composite
def ranking_pairs(draw, max_labels=12):
    m = draw(st.integers(1, max_labels))
    return draw(rankings(m)), draw(rankings(m))


@st.composite
def distributions(draw, max_labels=4):
    m = draw(st.integers(1, max_labels))
    weighted = st.tuples(rankings(m), st.integers(1, 3))
    return Distribution.from_weights(draw(st.lists(weighted, min_size=1, max_size=5)))


@st.composite
def relations(draw, max_labels=5):
    """Rich in ties, zeros and ones, with the labels in any order."""
    labels = draw(rankings(draw(st.integers(2, max_labels)))).order
    entries = st.sampled_from([Fraction(r) for r in ("1/2", "0", "1", "1/3", "2/3", "2/5", "3/4")])
    return Relation.from_pairs({pair: draw(entries) for pair in combinations(labels, 2)})
