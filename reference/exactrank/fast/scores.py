"""Positions and correlations of scores with ties, in O(m log m) steps."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from itertools import accumulate
from math import comb
from operator import mul

from exactrank.checks import (
    PositionTies,
    checked_pair,
    checked_scores,
    require_option,
    varying_pair,
)
from exactrank.fast.ranking_losses import inversions
from exactrank.irrational import Real, over_root
from exactrank.scalar import Exact


def dense_positions(scores: list[Fraction]) -> list[int]:
    """1 for the greatest score, 2 for the next, and so on."""
    keys = [score.as_integer_ratio() for score in scores]  # these hash faster than fractions
    distinct = dict(zip(keys, scores, strict=True))
    falling = sorted(distinct, key=distinct.__getitem__, reverse=True)
    place = {key: i for i, key in enumerate(falling, start=1)}
    return [place[key] for key in keys]


def _spans(scores: list[Fraction]) -> list[tuple[int, int, int]]:
    """For each label: its dense position, and the first and the last position of its tie."""
    dense = dense_positions(scores)
    sizes = Counter(dense)
    ends = list(accumulate((sizes[d] for d in sorted(sizes)), initial=0))
    return [(d, ends[d - 1] + 1, ends[d]) for d in dense]


def score_positions(scores: Sequence[Exact], *, ties: PositionTies = "average") -> list[Fraction]:
    """Each label's mean, least or greatest position in the orders that sort the scores.

    With "dense" it is 1 more than the number of distinct greater scores.
    """
    require_option(ties, PositionTies, "ties")
    spans = _spans(checked_scores(scores))
    if ties == "average":
        return [Fraction(first + last, 2) for _, first, last in spans]
    return [Fraction(span[("dense", "min", "max").index(ties)]) for span in spans]


def _untied(values: Iterable[Hashable]) -> int:
    """The pairs of different values."""
    sizes = Counter(values)
    return comb(sizes.total(), 2) - sum(comb(size, 2) for size in sizes.values())


def _agreement(x: list[int], y: list[int]) -> int:
    """Concordant less discordant pairs, by Knight's method: sort by x, and count y's inversions."""
    pairs = sorted(zip(x, y, strict=True))
    untied_in_both = _untied(x) + _untied(y) - _untied(pairs)
    return untied_in_both - 2 * inversions([second for _, second in pairs])


def tau_a(x: Sequence[Exact], y: Sequence[Exact]) -> Fraction:
    """Kendall's tau-a: concordant less discordant pairs, over all pairs."""
    u, v = map(dense_positions, checked_pair(x, y))
    return Fraction(_agreement(u, v), comb(len(u), 2))


def tau_b(x: Sequence[Exact], y: Sequence[Exact]) -> Real:
    """Kendall's tau-b: as tau-a, over the geometric mean of the pairs that x and y leave untied."""
    u, v = map(dense_positions, varying_pair(x, y))
    return over_root(_agreement(u, v), _untied(u) * _untied(v))


def tau_c(x: Sequence[Exact], y: Sequence[Exact]) -> Fraction:
    """Stuart's tau-c: as tau-a, over m² (q - 1) / 2q, with q the fewer distinct scores."""
    u, v = map(dense_positions, varying_pair(x, y))
    q = min(max(u), max(v))
    return Fraction(2 * q * _agreement(u, v), len(u) ** 2 * (q - 1))


def midrank_rho(x: Sequence[Exact], y: Sequence[Exact]) -> Real:
    """Spearman's rho with ties: Pearson's correlation of the average positions."""
    # Twice each average position, less its mean, is a whole number.
    u, v = ([a + b - len(s) - 1 for _, a, b in _spans(s)] for s in varying_pair(x, y))
    return over_root(sum(map(mul, u, v)), sum(map(mul, u, u)) * sum(map(mul, v, v)))
