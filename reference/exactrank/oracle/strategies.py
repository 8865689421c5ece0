"""Hypothesis strategies for the value types, over the labels 0..m-1.

Hypothesis is imported when one is called, so that the server starts without it.
"""

from fractions import Fraction
from typing import TYPE_CHECKING

from exactrank import Distribution, Relation
from exactrank.errors import InvalidInputError
from exactrank.oracle.operations.aggregators import relation_from
from exactrank.ranking import Ranking
from exactrank.scalar import HALF

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_FLOAT32_STEPS = 2**24


def rankings(*, min_labels: int = 1, max_labels: int = 8) -> "SearchStrategy[Ranking[int]]":
    """A hypothesis strategy for rankings of the labels 0..m-1, which shrink towards 0 > 1 > ..."""
    from hypothesis import strategies as st

    orders = _sizes(min_labels, max_labels).flatmap(lambda m: st.permutations(range(m)))
    return orders.map(Ranking.from_order)


def ranking_pairs(
    *, min_labels: int = 1, max_labels: int = 8
) -> "SearchStrategy[tuple[Ranking[int], Ranking[int]]]":
    """A hypothesis strategy for two rankings of the same labels, as a ranking loss takes them."""
    from hypothesis import strategies as st

    return _sizes(min_labels, max_labels).flatmap(lambda m: st.tuples(_of(m), _of(m)))


def distributions(
    *, min_labels: int = 1, max_labels: int = 5, max_outcomes: int = 6, dyadic: bool = False
) -> "SearchStrategy[Distribution[Ranking[int]]]":
    """A hypothesis strategy for distributions over rankings, with equal and zero probabilities
    among them. With `dyadic`, float32 holds each probability exactly.
    """
    from hypothesis import strategies as st

    if max_outcomes < 1:
        raise InvalidInputError(f"max_outcomes must be 1 or more, not {max_outcomes}")

    def cut_up(drawn: list[tuple[Ranking[int], Fraction]]) -> Distribution[Ranking[int]]:
        cuts = [Fraction(0), *sorted(cut for _, cut in drawn[1:]), Fraction(1)]
        return Distribution((y, cuts[i + 1] - cuts[i]) for i, (y, _) in enumerate(drawn))

    def on(m: int) -> "SearchStrategy[list[tuple[Ranking[int], Fraction]]]":
        outcome = st.tuples(_of(m), _probabilities(dyadic))
        return st.lists(outcome, min_size=1, max_size=max_outcomes)

    return _sizes(min_labels, max_labels).flatmap(on).map(cut_up)


def relations(
    *, min_labels: int = 1, max_labels: int = 6, dyadic: bool = False
) -> "SearchStrategy[Relation[int]]":
    """A hypothesis strategy for reciprocal relations, rich in draws, near-draws, 0 and 1. With
    `dyadic`, float32 holds each entry exactly.
    """
    from hypothesis import strategies as st

    def on(m: int) -> "SearchStrategy[Relation[int]]":
        pairs = m * (m - 1) // 2
        upper = st.lists(_probabilities(dyadic), min_size=pairs, max_size=pairs)
        return upper.map(lambda entries: relation_from(m, entries))

    return _sizes(min_labels, max_labels).flatmap(on)


def _of(m: int) -> "SearchStrategy[Ranking[int]]":
    return rankings(min_labels=m, max_labels=m)


def _sizes(least: int, most: int) -> "SearchStrategy[int]":
    from hypothesis import strategies as st

    if not 1 <= least <= most:
        raise InvalidInputError(f"need 1 <= min_labels <= max_labels, not {least} and {most}")
    return st.integers(least, most)


def _probabilities(dyadic: bool) -> "SearchStrategy[Fraction]":
    from hypothesis import strategies as st

    steps = _FLOAT32_STEPS if dyadic else 10**20
    coarse = 16 if dyadic else 60
    return st.one_of(
        st.sampled_from([HALF, Fraction(1), Fraction(0), Fraction(3, 4), Fraction(1, 4)]),
        st.integers(0, coarse).map(lambda k: Fraction(k, coarse)),
        st.integers(-2, 2).map(lambda k: HALF + Fraction(k, steps)),
        st.integers(0, steps).map(lambda k: Fraction(k, steps)),
    )
