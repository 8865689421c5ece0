"""Scores with ties, as in HF (13): the greatest comes first. The labels are 0, 1, 2, ..."""

from bisect import bisect_left
from fractions import Fraction
from itertools import combinations
from math import comb, factorial

from exactrank import checks
from exactrank.checks import (
    PositionTies,
    Score,
    Scores,
    checked_pair,
    checked_scores,
    require_option,
    require_varying,
)
from exactrank.irrational import Real, over_root
from exactrank.optima import Optima
from exactrank.ranking import all_rankings
from exactrank.scalar import Exact

__all__ = ["sort_scores", "score_positions", "tau_a", "tau_b", "tau_c", "midrank_rho"]
__all__ += ["percentile_rank", "tau_p_value"]


def sort_scores(scores: Scores) -> Optima[int]:
    """Every ranking by decreasing score, which is by how many of the `scores` are less."""
    values = checked_scores(scores)
    rising = sorted(values)
    return Optima.from_scores({a: bisect_left(rising, score) for a, score in enumerate(values)})


def score_positions(scores: Scores, *, ties: PositionTies = "average") -> list[Fraction]:
    """Each label's "average", "min" or "max" position in the orders that sort the `scores`.

    `ties` says which. With "dense" it is 1 more than the number of distinct greater scores.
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


def _agreement(x: list[Score], y: list[Score]) -> int:
    """The concordant pairs less the discordant ones. A pair that is tied in x or y is neither."""

    def sign(a: Score, b: Score) -> int:
        return (a > b) - (a < b)

    return sum(sign(x[i], x[j]) * sign(y[i], y[j]) for i, j in combinations(range(len(x)), 2))


def tau_a(x: Scores, y: Scores) -> Fraction:
    """Kendall's tau-a of the scores `x` and `y`: concordant less discordant pairs, over all."""
    return Fraction(_agreement(*checked_pair(x, y)), comb(len(x), 2))


def tau_b(x: Scores, y: Scores) -> Real:
    """Kendall's tau-b: as tau-a, over the geometric mean of the pairs untied in `x` and `y`."""
    pair = checked_pair(x, y)
    untied_x, untied_y = (sum(a != b for a, b in combinations(v, 2)) for v in pair)
    require_varying(untied_x, untied_y)
    return over_root(_agreement(*pair), untied_x * untied_y)


def tau_c(x: Scores, y: Scores) -> Fraction:
    """Stuart's tau-c: as tau-a, over m² (q - 1) / 2q; q is the fewer distinct of `x` and `y`."""
    pair = checked_pair(x, y)
    distinct_x, distinct_y = (len(set(v)) for v in pair)
    require_varying(distinct_x - 1, distinct_y - 1)
    m, q = len(x), min(distinct_x, distinct_y)
    return _agreement(*pair) / Fraction(m**2 * (q - 1), 2 * q)


def midrank_rho(x: Scores, y: Scores) -> Real:
    """Spearman's rho of the scores `x` and `y`: Pearson's correlation of average positions."""
    pair = checked_pair(x, y)
    u, v = ([p - Fraction(len(s) + 1, 2) for p in score_positions(s)] for s in pair)
    spread_x, spread_y = sum(a**2 for a in u), sum(b**2 for b in v)
    require_varying(spread_x, spread_y)
    return over_root(sum(a * b for a, b in zip(u, v, strict=True)), spread_x * spread_y)


def percentile_rank(scores: Scores, *, ties: PositionTies = "average") -> list[Fraction]:
    """Each label's position over m. With `ties="dense"`, over the number of distinct `scores`."""
    positions = score_positions(scores, ties=ties)
    last = len(set(checked_scores(scores))) if ties == "dense" else len(positions)
    return [position / last for position in positions]


def tau_p_value(x: Scores, y: Scores) -> Fraction:
    """The share of the m! orders of `y` whose tau with `x` is at least as far from 0. No ties."""
    u, v = checks.untied_pair(x, y)
    each = [abs(_agreement(u, list(ranking.order))) for ranking in all_rankings(v)]
    seen = abs(_agreement(u, v))
    return Fraction(sum(far >= seen for far in each), factorial(len(u)))
