"""Several targets, HF section 3.3, as retrieval measures them.

Each label has a score and a grade of relevance, and is relevant if that is above 0. A measure is
defined on one order, by its list of grades, and `ties` says which orders of tied scores are meant.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations

from exactrank import checks
from exactrank.checks import (
    Divisor,
    Gain,
    Ties,
    checked_query,
    require_gain,
    require_irrelevant,
    require_option,
)
from exactrank.irrational import Real, discounted
from exactrank.scalar import Exact
from exactrank.spec.scores import sort_scores

__all__ = ["hit", "precision", "recall", "reciprocal_rank", "average_precision", "dcg", "ndcg"]
__all__ += ["coverage", "misordered_pairs"]

Grades = list[int]


def _orders(scores: Sequence[Exact], relevance: Sequence[int], ties: Ties) -> list[Grades]:
    """Of the orders that sort the scores: all; the one with the more relevant first, or last; or
    the one with the lower label first."""
    _, grades = checked_query(scores, relevance, ties)
    every = [[grades[a] for a in ranking.order] for ranking in checks.listed(sort_scores(scores))]
    # Rankings come in the order of their labels, and lists of grades compare from the front.
    return {"average": every, "best": [max(every)], "worst": [min(every)], "index": every[:1]}[ties]


def _mean(measure: Callable[[Grades], Exact], orders: list[Grades]) -> Fraction:
    return Fraction(sum(map(measure, orders)), len(orders))


def _found(grades: Grades) -> list[int]:
    """The positions of the relevant labels."""
    return [position for position, grade in enumerate(grades, start=1) if grade > 0]


def hit(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, ties: Ties = "average"
) -> Fraction:
    """1 if any of the first k labels is relevant, and 0 otherwise."""
    orders, k = _orders(scores, relevance, ties), checks.cutoff(k, len(scores))
    return _mean(lambda grades: int(any(grades[:k])), orders)


def precision(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, ties: Ties = "average"
) -> Fraction:
    """The relevant labels among the first k, over k."""
    orders, k = _orders(scores, relevance, ties), checks.cutoff(k, len(scores))
    return _mean(lambda grades: Fraction(len(_found(grades[:k])), k), orders)


def recall(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, ties: Ties = "average"
) -> Fraction:
    """The relevant labels among the first k, over all the relevant labels."""
    orders, k = _orders(scores, relevance, ties), checks.cutoff(k, len(scores))
    return _mean(lambda grades: Fraction(len(_found(grades[:k])), len(_found(grades))), orders)


def reciprocal_rank(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, ties: Ties = "average"
) -> Fraction:
    """1 over the position of the first relevant label, or 0 if that is past k."""
    orders, k = _orders(scores, relevance, ties), checks.cutoff(k, len(scores))
    return _mean(lambda grades: Fraction(1, _found(grades)[0]) if any(grades[:k]) else 0, orders)


def average_precision(
    scores: Sequence[Exact],
    relevance: Sequence[int],
    k: int,
    *,
    divisor: Divisor,
    ties: Ties = "average",
) -> Fraction:
    """The sum of the precisions at the relevant positions up to k, over a divisor.

    That counts the relevant labels: all ("relevant"), at most k ("capped"), or those that are
    among the first k ("retrieved").
    """
    orders, k = _orders(scores, relevance, ties), checks.cutoff(k, len(scores))
    require_option(divisor, Divisor, "divisor")

    def measure(grades: Grades) -> Exact:
        found, relevant = _found(grades[:k]), len(_found(grades))
        n = {"relevant": relevant, "capped": min(relevant, k), "retrieved": len(found)}[divisor]
        return sum(Fraction(i, position) / n for i, position in enumerate(found, start=1))

    return _mean(measure, orders)


def _gains(orders: list[Grades], k: int, gain: Gain) -> list[Fraction]:
    """The mean gain at each position up to k, which gives the mean DCG, as that is linear."""
    require_gain(gain, orders[0])
    gains = [[r if gain == "linear" else 2**r - 1 for r in grades[:k]] for grades in orders]
    return [Fraction(sum(column), len(orders)) for column in zip(*gains, strict=True)]


def dcg(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, gain: Gain, ties: Ties = "average"
) -> Real:
    """The sum up to k of gain / log₂(1 + position). A grade r gains r, or 2^r - 1."""
    orders, k = _orders(scores, relevance, ties), checks.cutoff(k, len(scores))
    return discounted(_gains(orders, k, gain))


def ndcg(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, gain: Gain, ties: Ties = "average"
) -> Real:
    """DCG over its greatest value at that k, which it has when the grades decrease."""
    orders, k = _orders(scores, relevance, ties), checks.cutoff(k, len(scores))
    ideal = sorted(orders[0], reverse=True)
    return discounted(_gains(orders, k, gain), ideal=_gains([ideal], k, gain))


def coverage(
    scores: Sequence[Exact], relevance: Sequence[int], *, ties: Ties = "average"
) -> Fraction:
    """The position of the last relevant label."""
    return _mean(lambda grades: _found(grades)[-1], _orders(scores, relevance, ties))


def misordered_pairs(
    scores: Sequence[Exact], relevance: Sequence[int], *, ties: Ties = "average"
) -> Fraction:
    """The share of the pairs of a relevant label and another in which the other comes first."""

    def measure(grades: Grades) -> Fraction:
        require_irrelevant(grades)
        firsts = [first for first, second in combinations(grades, 2) if (first > 0) != (second > 0)]
        return Fraction(firsts.count(0), len(firsts))

    return _mean(measure, _orders(scores, relevance, ties))
