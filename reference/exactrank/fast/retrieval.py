"""The retrieval measures in closed form: their mean over tied orders needs no list of the orders.

A tier is the grades of the labels that share a score, and its orders are equally likely. A rule
that means one order gives each label a tier of its own. Under "group" and "mean_rank", the labels
of a tier share one position.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import comb
from typing import NamedTuple

from exactrank.checks import (
    Divisor,
    Gain,
    Ties,
    checked_query,
    cutoff,
    require_gain,
    require_irrelevant,
    require_option,
)
from exactrank.fast.scores import dense_positions
from exactrank.irrational import Real, discounted
from exactrank.scalar import Exact

_SHARED = ("group", "mean_rank")


class _Tier(NamedTuple):
    """n labels, r of them relevant, after `start` labels, `above` of them relevant."""

    grades: list[int]
    n: int
    r: int
    start: int
    above: int


def _tiers(scores: Sequence[Exact], relevance: Sequence[int], ties: Ties) -> list[_Tier]:
    values, grades = checked_query(scores, relevance, ties)
    dense = dense_positions(values)
    groups: list[list[int]] = [[] for _ in range(max(dense))]
    for position, grade in zip(dense, grades, strict=True):
        groups[position - 1].append(grade)
    if ties in ("best", "worst"):
        groups = [sorted(group, reverse=ties == "best") for group in groups]
    if ties in ("best", "worst", "index"):
        groups = [[grade] for group in groups for grade in group]
    tiers, start, above = [], 0, 0
    for group in groups:
        tiers.append(_Tier(group, len(group), len(group) - group.count(0), start, above))
        start, above = start + len(group), above + tiers[-1].r
    return tiers


def _relevant(tiers: list[_Tier]) -> int:
    return tiers[-1].above + tiers[-1].r


def _cut(tiers: list[_Tier], k: int) -> tuple[list[_Tier], _Tier, int]:
    """The tiers before the one that holds position k, that tier, and how much of it is within k."""
    k = cutoff(k, tiers[-1].start + tiers[-1].n)
    *before, last = (tier for tier in tiers if tier.start < k)
    return before, last, k - last.start


def _shared(tiers: list[_Tier], k: int, ties: Ties) -> list[tuple[_Tier, Fraction, Fraction]]:
    """Each relevant tier within k, with its position among all labels and among the relevant."""
    k = cutoff(k, tiers[-1].start + tiers[-1].n)

    def position(before: int, size: int) -> Fraction:
        return before + (Fraction(size) if ties == "group" else Fraction(size + 1, 2))

    placed = ((t, position(t.start, t.n), position(t.above, t.r)) for t in tiers if t.r)
    return [(tier, at, nth) for tier, at, nth in placed if at <= k]


def _hits(tiers: list[_Tier], k: int, ties: Ties) -> Fraction:
    """The expected number of relevant labels among the first k."""
    if ties in _SHARED:
        return Fraction(sum(tier.r for tier, _, _ in _shared(tiers, k, ties)))
    _, last, taken = _cut(tiers, k)
    return last.above + Fraction(taken * last.r, last.n)


def hit(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, ties: Ties = "average"
) -> Fraction:
    """1 if any of the first k labels is relevant, and 0 otherwise."""
    tiers = _tiers(scores, relevance, ties)
    if ties in _SHARED:
        return Fraction(bool(_shared(tiers, k, ties)))
    _, last, taken = _cut(tiers, k)
    if last.above:
        return Fraction(1)
    return 1 - Fraction(comb(last.n - taken, last.r), comb(last.n, last.r))


def precision(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, ties: Ties = "average"
) -> Fraction:
    """The relevant labels among the first k, over k."""
    return _hits(_tiers(scores, relevance, ties), k, ties) / int(k)


def recall(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, ties: Ties = "average"
) -> Fraction:
    """The relevant labels among the first k, over all the relevant labels."""
    tiers = _tiers(scores, relevance, ties)
    return _hits(tiers, k, ties) / _relevant(tiers)


def reciprocal_rank(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, ties: Ties = "average"
) -> Fraction:
    """1 over the position of the first relevant label, or 0 if that is past k."""
    tiers = _tiers(scores, relevance, ties)
    if ties in _SHARED:
        return next((1 / at for _, at, _ in _shared(tiers, k, ties)), Fraction(0))
    k = cutoff(k, len(scores))
    _, n, r, start, _ = next(tier for tier in tiers if tier.r)
    # Of the C(n, r) ways to place the relevant labels, C(n - j, r - 1) have the first at place j.
    terms, ways = [], comb(n - 1, r - 1)
    for j in range(1, min(n - r + 1, k - start) + 1):
        terms.append((ways, start + j))
        ways = ways * (n - j - r + 1) // max(1, n - j)
    return _sum(terms) / comb(n, r)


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
    tiers = _tiers(scores, relevance, ties)
    before, last, taken = _cut(tiers, k)
    require_option(divisor, Divisor, "divisor")
    n = _relevant(tiers) if divisor == "relevant" else min(_relevant(tiers), int(k))
    if ties in _SHARED:
        found = _shared(tiers, k, ties)
        n = max(1, sum(tier.r for tier, _, _ in found)) if divisor == "retrieved" else n
        return _sum([(tier.r * nth / at).as_integer_ratio() for tier, at, nth in found]) / n
    earlier = _sum([term for tier in before if tier.r for term in _precisions(tier, tier.n)])
    if divisor != "retrieved":
        return (earlier + _sum(list(_precisions(last, taken)))) / n
    # The number h of relevant labels in the part of the last tier that is taken is hypergeometric.
    # Given h, that part is a tier, whose precisions add up to h · own + h (h - 1) · shared.
    places = range(1, taken + 1)
    own = _sum([(last.above + 1, last.start + j) for j in places]) / taken
    shared = _sum([(j - 1, last.start + j) for j in places]) / max(1, taken * (taken - 1))
    ways = {h: w for h, w in _hypergeometric(last.n, last.r, taken) if last.above + h}
    mean = earlier * _sum([(w, last.above + h) for h, w in ways.items()])
    mean += own * _sum([(w * h, last.above + h) for h, w in ways.items()])
    mean += shared * _sum([(w * h * (h - 1), last.above + h) for h, w in ways.items()])
    return mean / comb(last.n, taken)


def _precisions(tier: _Tier, taken: int) -> Iterator[tuple[int, int]]:
    """The mean of what each of the first places of a tier adds to the sum, as a ratio.

    A place is relevant with the chance r / n, and then each earlier one with (r - 1) / (n - 1).
    """
    _, n, r, start, above = tier
    others = max(1, n - 1)
    for j in range(1, taken + 1):
        yield r * ((above + 1) * others + (j - 1) * (r - 1)), n * others * (start + j)


def _hypergeometric(n: int, r: int, taken: int) -> Iterator[tuple[int, int]]:
    """Each h, with the ways C(r, h) C(n - r, taken - h) to take just h of the r relevant labels."""
    least = max(0, taken - (n - r))
    ways = comb(r, least) * comb(n - r, taken - least)
    for h in range(least, min(r, taken) + 1):
        yield h, ways
        ways = ways * (r - h) * (taken - h) // ((h + 1) * (n - r - taken + h + 1))


def _sum(ratios: list[tuple[int, int]]) -> Fraction:
    """Adding by halves keeps most of the denominators short."""
    if len(ratios) < 2:
        return Fraction(*ratios[0]) if ratios else Fraction(0)
    return _sum(ratios[: len(ratios) // 2]) + _sum(ratios[len(ratios) // 2 :])


def _gains(groups: list[list[int]], k: int, gain: Gain) -> list[Exact]:
    """The mean gain at each position up to k."""
    require_gain(gain, [max(group) for group in groups])
    k = cutoff(k, sum(map(len, groups)))
    gains: list[Exact] = []
    for group in groups:
        if len(gains) < k:
            points = _points(group, gain)
            gains += [Fraction(points, len(group)) if len(group) > 1 else points] * len(group)
    return gains[:k]


def _tier_gains(
    tiers: list[_Tier], k: int, gain: Gain, ties: Ties
) -> list[Exact] | dict[Exact, Exact]:
    if ties not in _SHARED:
        return _gains([tier.grades for tier in tiers], k, gain)
    require_gain(gain, [max(tier.grades) for tier in tiers])
    return {at: _points(tier.grades, gain) for tier, at, _ in _shared(tiers, k, ties)}


def _points(grades: list[int], gain: Gain) -> int:
    return sum(grades) if gain == "linear" else sum((1 << r) - 1 for r in grades)


def dcg(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, gain: Gain, ties: Ties = "average"
) -> Real:
    """The sum up to k of gain / log₂(1 + position). A grade r gains r, or 2^r - 1."""
    return discounted(_tier_gains(_tiers(scores, relevance, ties), k, gain, ties))


def ndcg(
    scores: Sequence[Exact], relevance: Sequence[int], k: int, *, gain: Gain, ties: Ties = "average"
) -> Real:
    """DCG over that of the best order at that k, in which the grades decrease."""
    tiers = _tiers(scores, relevance, ties)
    ideal = sorted(([grade] for tier in tiers for grade in tier.grades), reverse=True)
    return discounted(_tier_gains(tiers, k, gain, ties), ideal=_gains(ideal, k, gain))


def coverage(
    scores: Sequence[Exact], relevance: Sequence[int], *, ties: Ties = "average"
) -> Fraction:
    """The position of the last relevant label."""
    tiers = _tiers(scores, relevance, ties)
    if ties in _SHARED:
        return _shared(tiers, len(scores), ties)[-1][1]
    _, n, r, start, _ = [tier for tier in tiers if tier.r][-1]
    return start + Fraction(r * (n + 1), r + 1)  # the mean greatest of r places among n


def misordered_pairs(
    scores: Sequence[Exact], relevance: Sequence[int], *, ties: Ties = "average"
) -> Fraction:
    """The share of the pairs of a relevant label and another in which the other comes first."""
    tiers = _tiers(scores, relevance, ties)
    require_irrelevant(relevance)
    tied = 2 if ties == "group" else 1  # twice what a tied pair counts
    twice = sum(r * (2 * (start - above) + tied * (n - r)) for _, n, r, start, above in tiers)
    return Fraction(twice, 2 * _relevant(tiers) * (len(scores) - _relevant(tiers)))
