"""Scores with ties, as in HF (13): the greatest comes first. The labels are 0, 1, 2, ..."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from math import comb

from exactrank import checks
from exactrank.checks import (
    PositionTies,
    checked_pair,
    checked_scores,
    require_option,
    varying_pair,
)
from exactrank.irrational import Real, over_root
from exactrank.optima import Optima
from exactrank.scalar import Exact

__all__ = ["sort_scores", "score_positions", "tau_a", "tau_b", "tau_c", "midrank_rho"]


def sort_scores(scores: Sequence[Exact]) -> Optima[int]:
    """Every ranking by decreasing score."""
    return Optima.from_scores(dict(enumerate(checked_scores(scores))))


def score_positions(scores: Sequence[Exact], *, ties: PositionTies = "average") -> list[Fraction]:
    """Each label's mean, least or greatest position in the orders that sort the scores.

    With "dense" it is 1 more than the number of distinct greater scores.
    """
    require_option(ties, PositionTies, "ties")
    values, rankings = checked_scores(scores), checks.listed(sort_scores(scores))

    def position(label: int) -> Exact:
        places = [ranking.position(label) for ranking in rankings]
        greater = {value for value in values if value > values[label]}
        mean = Fraction(sum(places), len(places))
        rules: dict[str, Exact] = {
            "min": min(places),
            "max": max(places),
            "dense": len(greater) + 1,
        }
        return mean if ties == "average" else rules[ties]

    return [Fraction(position(label)) for label in range(len(values))]


def _agreement(x: list[Fraction], y: list[Fraction]) -> int:
    """The concordant pairs less the discordant ones. A pair that is tied in x or y is neither."""
    products = [(x[i] - x[j]) * (y[i] - y[j]) for i, j in combinations(range(len(x)), 2)]
    return sum(p > 0 for p in products) - sum(p < 0 for p in products)


def tau_a(x: Sequence[Exact], y: Sequence[Exact]) -> Fraction:
    """Kendall's tau-a: concordant less discordant pairs, over all pairs."""
    return Fraction(_agreement(*checked_pair(x, y)), comb(len(x), 2))


def tau_b(x: Sequence[Exact], y: Sequence[Exact]) -> Real:
    """Kendall's tau-b: the same, over the geometric mean of the pairs that x and y leave untied."""
    pair = varying_pair(x, y)
    untied_x, untied_y = (sum(a != b for a, b in combinations(v, 2)) for v in pair)
    return over_root(_agreement(*pair), untied_x * untied_y)


def tau_c(x: Sequence[Exact], y: Sequence[Exact]) -> Fraction:
    """Stuart's tau-c: the same, over m² (q - 1) / 2q, with q the fewer distinct scores."""
    pair = varying_pair(x, y)
    m, q = len(x), min(len(set(v)) for v in pair)
    return _agreement(*pair) / Fraction(m**2 * (q - 1), 2 * q)


def midrank_rho(x: Sequence[Exact], y: Sequence[Exact]) -> Real:
    """Spearman's rho with ties: Pearson's correlation of the average positions."""
    mean = Fraction(len(checked_scores(x, "x")) + 1, 2)
    u, v = ([p - mean for p in score_positions(scores)] for scores in varying_pair(x, y))
    covariance = sum(a * b for a, b in zip(u, v, strict=True))
    return over_root(covariance, sum(a**2 for a in u) * sum(b**2 for b in v))
