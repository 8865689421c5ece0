"""The retrieval measures in closed form: their mean over tied orders needs no list of the orders.

A tier is the grades of the labels that share a score, and its orders are equally likely. A rule
that means one order gives each label a tier of its own. Under "group" and "mean_rank", the labels
of a tier share one position.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import nlargest
from itertools import accumulate, compress, count, pairwise, takewhile
from math import comb, lcm
from operator import ne
from typing import NamedTuple

from exactrank.checks import (
    Divisor,
    Gain,
    Relevance,
    Scores,
    Ties,
    checked_query,
    cutoff,
    require_gain,
    require_irrelevant,
    require_option,
)
from exactrank.fast.scores import are_long, dense_positions
from exactrank.irrational import Real, discounted
from exactrank.scalar import Exact

_SHARED = ("group", "mean_rank")


class _Tier(NamedTuple):
    """n labels, r of them relevant, after `start` labels, `above` of them relevant."""

    n: int
    r: int
    start: int
    above: int


class Tiers(NamedTuple):
    """The grades in order; and the labels, and the relevant ones, before each tier and in all."""

    grades: Sequence[int]
    starts: Sequence[int]
    aboves: Sequence[int]

    def tier(self, i: int) -> _Tier:
        start, above = self.starts[i], self.aboves[i]
        return _Tier(self.starts[i + 1] - start, self.aboves[i + 1] - above, start, above)

    def relevant(self, before: int) -> Iterator[_Tier]:
        """The tiers that have a relevant label, and start among the first `before` labels."""
        aboves = self.aboves[: bisect_left(self.starts, before) + 1]
        return map(self.tier, compress(count(), map(ne, aboves, aboves[1:])))

    def cut(self, k: int) -> tuple[_Tier, int]:
        """The tier that holds position k, and how much of it is within k."""
        k = cutoff(k, len(self.grades))
        last = self.tier(bisect_left(self.starts, k) - 1)
        return last, k - last.start


def _tiers(scores: Scores, relevance: Relevance, ties: Ties) -> Tiers:
    require_option(ties, Ties, "ties")
    if are_long(scores):
        from exactrank.fast import arrays

        if fields := arrays.tiers(scores, relevance, ties):
            return Tiers(*fields)
    values, grades = checked_query(scores, relevance, ties)
    dense, sign = dense_positions(values), {"best": -1, "worst": 1}.get(ties, 0)
    order = sorted(range(len(dense)), key=lambda a: (dense[a], sign * grades[a]))
    apart = ties in ("best", "worst", "index")
    inner = (i for i, (a, b) in enumerate(pairwise(order), 1) if apart or dense[a] != dense[b])
    starts = [0, *inner, len(order)]
    found = list(accumulate((grades[a] > 0 for a in order), initial=0))
    return Tiers([grades[a] for a in order], starts, [found[start] for start in starts])


def _twice_position(before: int, size: int, ties: Ties) -> int:
    """Twice the position that all of a tier share."""
    return 2 * before + size + (size if ties == "group" else 1)


def _shared(tiers: Tiers, k: int, ties: Ties) -> Iterator[tuple[_Tier, int]]:
    """Each relevant tier within k, with twice its position."""
    k = cutoff(k, len(tiers.grades))
    placed = ((tier, _twice_position(tier.start, tier.n, ties)) for tier in tiers.relevant(k))
    return takewhile(lambda pair: pair[1] <= 2 * k, placed)


def _hits(tiers: Tiers, k: int, ties: Ties) -> Fraction:
    """The expected number of relevant labels among the first k."""
    (n, r, start, above), taken = tiers.cut(k)
    if ties in _SHARED:
        return Fraction(above + r * (_twice_position(start, n, ties) <= 2 * int(k)))
    return above + Fraction(taken * r, n)


def hit(scores: Scores, relevance: Relevance, k: int, *, ties: Ties = "average") -> Fraction:
    """1 if any of the first `k` labels by `scores` has `relevance`, and 0 otherwise.

    Each label has a score, of which the greatest comes first, and a whole grade of relevance, which
    counts if it is above 0. `ties` places equal scores: "average" gives the mean over all their
    orders, "best" and "worst" put the more relevant first or last, and "index" the lower label
    first. With "group" they all stand at the last of their positions, and with "mean_rank" at the
    mean.
    """
    tiers = _tiers(scores, relevance, ties)
    (n, r, _, above), taken = tiers.cut(k)
    if above or ties in _SHARED:
        return Fraction(_hits(tiers, k, ties) > 0)
    few, many = sorted((r, taken))  # the chance of a miss is the same with these two exchanged
    return 1 - Fraction(comb(n - many, few), comb(n, few))


def precision(scores: Scores, relevance: Relevance, k: int, *, ties: Ties = "average") -> Fraction:
    """The labels with `relevance` among the first `k` by `scores`, over k.

    `ties` is as for `hit`.
    """
    return _hits(_tiers(scores, relevance, ties), k, ties) / int(k)


def recall(scores: Scores, relevance: Relevance, k: int, *, ties: Ties = "average") -> Fraction:
    """The labels with `relevance` among the first `k` by `scores`, over all that have it.

    `ties` is as for `hit`.
    """
    tiers = _tiers(scores, relevance, ties)
    return _hits(tiers, k, ties) / tiers.aboves[-1]


def reciprocal_rank(
    scores: Scores, relevance: Relevance, k: int, *, ties: Ties = "average"
) -> Fraction:
    """1 over the position by `scores` of the first label with `relevance`, or 0 past `k`.

    `ties` is as for `hit`.
    """
    tiers = _tiers(scores, relevance, ties)
    if ties in _SHARED:
        return next((Fraction(2, twice) for _, twice in _shared(tiers, k, ties)), Fraction(0))
    k = cutoff(k, len(scores))
    n, r, start, _ = tiers.tier(bisect_right(tiers.aboves, 0) - 1)
    # After j places of the tier with no relevant label, the next has one with chance r / (n - j).
    places = range(min(n - r + 1, k - start))
    return _series([(r, (n - j) * (start + j + 1), n - j - r, n - j) for j in places])[0]


def average_precision(
    scores: Scores,
    relevance: Relevance,
    k: int,
    *,
    divisor: Divisor,
    ties: Ties = "average",
) -> Fraction:
    """The sum of the precisions at the labels with `relevance` among the first `k` by `scores`.

    It is over the `divisor`, which counts the relevant labels: all ("relevant"), at most k
    ("capped"), or those that are among the first k ("retrieved"). `ties` is as for `hit`.
    """
    tiers = _tiers(scores, relevance, ties)
    last, taken = tiers.cut(k)
    require_option(divisor, Divisor, "divisor")
    n = tiers.aboves[-1] if divisor == "relevant" else min(tiers.aboves[-1], int(k))
    if ties in _SHARED:
        placed = _shared(tiers, k, ties)
        n = max(1, int(_hits(tiers, k, ties))) if divisor == "retrieved" else n
        return _sum([(t.r * _twice_position(t.above, t.r, ties), twice) for t, twice in placed]) / n
    if len(tiers.starts) > len(tiers.grades):  # no ties
        earlier = _sum(list(enumerate(compress(count(1), tiers.grades[: last.start]), start=1)))
    else:
        earlier = _sum([term for t in tiers.relevant(last.start) for term in _precisions(t, t.n)])
    if divisor != "retrieved":
        return (earlier + _sum(list(_precisions(last, taken)))) / n
    # The number h of relevant labels in the part of the last tier that is taken is hypergeometric.
    # Given h, that part is a tier, whose precisions add up to h · own + h (h - 1) · shared.
    # So the measure is the mean of (earlier + h · own + h (h - 1) · shared) / (above + h).
    places = range(1, taken + 1)
    own = _sum([(last.above + 1, last.start + j) for j in places]) / taken
    shared = _sum([(j - 1, last.start + j) for j in places]) / max(1, taken * (taken - 1))
    share = _share_found(last, taken)
    mean = own * share + shared * (Fraction(taken * last.r, last.n) - (last.above + 1) * share)
    return mean + earlier * (1 - share) / max(1, last.above)


def _precisions(tier: _Tier, taken: int) -> Iterator[tuple[int, int]]:
    """The mean of what each of the first places of a tier adds to the sum, as a ratio.

    A place is relevant with the chance r / n, and then each earlier one with (r - 1) / (n - 1).
    """
    n, r, start, above = tier
    others = max(1, n - 1)
    for j in range(1, taken + 1):
        yield r * ((above + 1) * others + (j - 1) * (r - 1)), n * others * (start + j)


def _share_found(tier: _Tier, taken: int) -> Fraction:
    """The mean of h / (above + h), weighed by the C(r, h) C(n - r, taken - h) ways to take h."""
    n, r, _, above = tier
    hs = range(max(0, taken - (n - r)), min(r, taken) + 1)
    growth = {h: ((r - h) * (taken - h), (h + 1) * (n - r - taken + h + 1)) for h in hs}
    weighed, _ = _series([(h, max(1, above + h), *growth[h]) for h in hs])
    return weighed / _series([(1, 1, *growth[h]) for h in hs])[0]


def _sum(ratios: list[tuple[int, int]]) -> Fraction:
    """Adding by halves keeps most of the denominators short."""
    if len(ratios) > 32:
        return _sum(ratios[: len(ratios) // 2]) + _sum(ratios[len(ratios) // 2 :])
    common = lcm(*[bottom for _, bottom in ratios])
    return Fraction(sum([common // bottom * top for top, bottom in ratios]), common)


def _series(steps: list[tuple[int, int, int, int]]) -> tuple[Fraction, Fraction]:
    """a/b + c/d · (a'/b' + c'/d' · (...)) of the steps (a, b, c, d), and the product of all c/d."""
    if len(steps) > 16:
        half = len(steps) // 2
        (head, factor), (tail, rest) = _series(steps[:half]), _series(steps[half:])
        return head + factor * tail, factor * rest
    total, product, common = 0, 1, 1
    for a, b, c, d in steps:
        total, product, common = (total * b + product * a) * d, product * c * b, common * b * d
    return Fraction(total, common), Fraction(product, common)


def _dcg(tiers: Tiers, k: int, gain: Gain, ties: Ties, *, norm: bool) -> Real:
    k, grades = cutoff(k, len(tiers.grades)), tiers.grades
    if isinstance(grades, memoryview):
        from exactrank.fast.discounts import long_dcg

        return long_dcg(grades, tiers.starts, k, gain, ties, norm=norm)
    require_gain(gain, grades)
    points = grades if gain == "linear" else [(1 << r) - 1 for r in grades]
    gains: dict[Exact, Exact] = {}
    if ties in _SHARED:
        for (n, _, start, _), twice in _shared(tiers, k, ties):
            gains[Fraction(twice, 2)] = sum(points[start : start + n])
    else:
        for n, _, start, _ in tiers.relevant(k):
            mean = Fraction(sum(points[start : start + n]), n)
            gains |= dict.fromkeys(range(start + 1, min(start + n, k) + 1), mean)
    return discounted(gains, ideal=nlargest(k, points) if norm else [1])


def dcg(
    scores: Scores, relevance: Relevance, k: int, *, gain: Gain, ties: Ties = "average"
) -> Real:
    """The sum of gain / log₂(1 + position) over the first `k` labels by `scores`.

    A `relevance` of r has the `gain` r ("linear") or 2^r - 1 ("exponential"). `ties` is as for
    `hit`.
    """
    return _dcg(_tiers(scores, relevance, ties), k, gain, ties, norm=False)


def ndcg(
    scores: Scores, relevance: Relevance, k: int, *, gain: Gain, ties: Ties = "average"
) -> Real:
    """The `dcg` at `k` of the `scores`, over that of the order by `relevance`, for that `gain`.

    `ties` is as for `hit`.
    """
    return _dcg(_tiers(scores, relevance, ties), k, gain, ties, norm=True)


def coverage(scores: Scores, relevance: Relevance, *, ties: Ties = "average") -> Fraction:
    """The position by `scores` of the last label with `relevance`.

    `ties` is as for `hit`.
    """
    passed = 0
    if are_long(scores):
        from exactrank.fast import arrays

        passed, scores, relevance = arrays.last_relevant_tie(scores, relevance)
    tiers = _tiers(scores, relevance, ties)
    n, r, start, _ = tiers.tier(bisect_left(tiers.aboves, tiers.aboves[-1]) - 1)
    if ties in _SHARED:
        return passed + Fraction(_twice_position(start, n, ties), 2)
    return passed + start + Fraction(r * (n + 1), r + 1)  # the mean greatest of r places among n


def misordered_pairs(scores: Scores, relevance: Relevance, *, ties: Ties = "average") -> Fraction:
    """Of the pairs in which just one label has `relevance`, the share that `scores` misorder.

    `ties` is as for `hit`.
    """
    tiers = _tiers(scores, relevance, ties)
    require_irrelevant(tiers.grades)
    m, relevant = len(tiers.grades), tiers.aboves[-1]
    if isinstance(tiers.grades, memoryview):
        from exactrank.fast import arrays

        behind, tied = arrays.misordered(tiers.starts, tiers.aboves)
    else:
        behind = sum(r * (start - above) for _, r, start, above in tiers.relevant(m))
        tied = sum(r * (n - r) for n, r, _, _ in tiers.relevant(m))
    return (behind + Fraction(tied, 1 if ties == "group" else 2)) / (relevant * (m - relevant))


def auc(scores: Scores, relevance: Relevance) -> Fraction:
    """The area under the ROC curve: the chance that a label with `relevance` outscores another.

    A tie of their `scores` counts as a half.
    """
    return 1 - misordered_pairs(scores, relevance)
