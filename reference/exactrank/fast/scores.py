"""Positions and correlations of scores with ties, in O(m log m) steps."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sized
from fractions import Fraction
from itertools import accumulate
from math import comb, factorial
from operator import mul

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
from exactrank.errors import require_within
from exactrank.fast.ranking_losses import inversions
from exactrank.irrational import Real, over_root

LONG = 1_000
MAX_P_VALUE_LABELS = 500


def are_long(*lists: object) -> bool:
    """Whether these lists go to numpy."""
    sized = (isinstance(x, Sized) and getattr(x, "ndim", 1) == 1 and len(x) for x in lists)
    return all(LONG <= size < 2**30 for size in sized)


def dense_positions(scores: list[Score]) -> list[int]:
    """1 for the greatest score, 2 for the next, and so on."""
    place = {score: i for i, score in enumerate(sorted(set(scores), reverse=True), start=1)}
    return [place[score] for score in scores]


def _twice_positions(scores: list[Score], ties: PositionTies) -> list[int]:
    dense = dense_positions(scores)
    sizes = Counter(dense)
    ends = list(accumulate((sizes[d] for d in sorted(sizes)), initial=0))
    if ties == "average":
        return [ends[d - 1] + 1 + ends[d] for d in dense]
    return [
        2 * (d if ties == "dense" else ends[d] if ties == "max" else ends[d - 1] + 1) for d in dense
    ]


def score_positions(scores: Scores, *, ties: PositionTies = "average") -> list[Fraction]:
    """Each label's "average", "min" or "max" position in the orders that sort the `scores`.

    `ties` says which. With "dense" it is 1 more than the number of distinct greater scores.
    """
    require_option(ties, PositionTies, "ties")
    if are_long(scores):
        from exactrank.fast import arrays

        twice = arrays.twice_positions(scores, ties).tolist()
    else:
        twice = _twice_positions(checked_scores(scores), ties)
    halves = {n: Fraction(n, 2) for n in set(twice)}
    return [halves[n] for n in twice]


def _untied(values: Iterable[Hashable]) -> int:
    """The pairs of different values."""
    sizes = Counter(values)
    return comb(sizes.total(), 2) - sum(comb(size, 2) for size in sizes.values())


def _count_pairs(x: Scores, y: Scores) -> tuple[int, int, int, int]:
    """Concordant less discordant pairs, those untied in x and in y, and the fewer distinct.

    This is Knight's method: sort by x, and count y's inversions.
    """
    if are_long(x, y):
        from exactrank.fast import arrays

        return arrays.count_pairs(x, y)
    u, v = map(dense_positions, checked_pair(x, y))
    pairs = sorted(zip(u, v, strict=True))
    untied_in_both = _untied(u) + _untied(v) - _untied(pairs)
    agreement = untied_in_both - 2 * inversions([second for _, second in pairs])
    return agreement, _untied(u), _untied(v), min(max(u), max(v))


def tau_a(x: Scores, y: Scores) -> Fraction:
    """Kendall's tau-a of the scores `x` and `y`: concordant less discordant pairs, over all."""
    return Fraction(_count_pairs(x, y)[0], comb(len(x), 2))


def tau_b(x: Scores, y: Scores) -> Real:
    """Kendall's tau-b: as tau-a, over the geometric mean of the pairs untied in `x` and `y`."""
    agreement, untied_x, untied_y, _ = _count_pairs(x, y)
    require_varying(untied_x, untied_y)
    return over_root(agreement, untied_x * untied_y)


def tau_c(x: Scores, y: Scores) -> Fraction:
    """Stuart's tau-c: as tau-a, over m² (q - 1) / 2q; q is the fewer distinct of `x` and `y`."""
    agreement, untied_x, untied_y, q = _count_pairs(x, y)
    require_varying(untied_x, untied_y)
    return Fraction(2 * q * agreement, len(x) ** 2 * (q - 1))


def midrank_rho(x: Scores, y: Scores) -> Real:
    """Spearman's rho of the scores `x` and `y`: Pearson's correlation of average positions."""
    if are_long(x, y):
        from exactrank.fast import arrays

        uv, uu, vv = arrays.midrank_products(x, y)
    else:
        u, v = (
            [p - len(s) - 1 for p in _twice_positions(s, "average")] for s in checked_pair(x, y)
        )
        uv, uu, vv = sum(map(mul, u, v)), sum(map(mul, u, u)), sum(map(mul, v, v))
    require_varying(uu, vv)
    return over_root(uv, uu * vv)


def percentile_rank(scores: Scores, *, ties: PositionTies = "average") -> list[Fraction]:
    """Each label's position over m. With `ties="dense"`, over the number of distinct `scores`."""
    positions = score_positions(scores, ties=ties)
    last = max(positions) if ties == "dense" else len(positions)
    return [position / last for position in positions]


def tau_p_value(x: Scores, y: Scores) -> Fraction:
    """The share of the m! orders of `y` whose tau with `x` is at least as far from 0. No ties."""
    m = len(checks.untied_pair(x, y)[0])
    require_within(m, MAX_P_VALUE_LABELS, "labels for an exact p-value")
    # The orders by their inversions, up to the number seen. The i-th label adds 0 to i - 1.
    orders = [1] + [0] * ((comb(m, 2) - abs(_count_pairs(x, y)[0])) // 2)
    for i in range(2, m + 1):
        sums = list(accumulate(orders))
        orders = sums[:i] + [upper - lower for upper, lower in zip(sums[i:], sums, strict=False)]
    return min(Fraction(2 * sum(orders), factorial(m)), Fraction(1))
