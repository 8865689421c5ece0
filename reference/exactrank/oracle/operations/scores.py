"""The operations on scores alone: sorting, positions, correlations and the p-value of tau.

Their cases have every pattern of ties, and extreme numbers. A pattern gives each label a level
0, 1, ..., and an increasing function turns the levels into scores.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise, permutations, product
from operator import mul
from typing import Any, TypeAlias

import exactrank
from exactrank import Ranking, score_positions
from exactrank.irrational import over_root
from exactrank.oracle.kinds.answer import Answer, Question, Solution, Tolerance, Value
from exactrank.oracle.kinds.bugs import Cause, KnownBug, computes, undone_by
from exactrank.oracle.kinds.calling import CallingConvention, inverse
from exactrank.oracle.kinds.field import Input, Numbers, numbers
from exactrank.oracle.kinds.numeric import Number, Probability, Real, Vector
from exactrank.oracle.kinds.orders import Orders, Regrets, misplaced
from exactrank.oracle.kinds.scores import (
    INFINITE_SCORES,
    INFINITY,
    POSITION_TIES,
    SCORES,
    ScoresField,
    X,
    Y,
    are_finite,
    distinct,
    score_fields,
)
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import (
    FIRST_SIZES,
    WORD_SIZES,
    Cases,
    Edge,
    Flagged,
    FlaggedJson,
    Operation,
    Sampler,
    Sizes,
)
from exactrank.scalar import HALF, Exact

Exacts: TypeAlias = Sequence[Fraction | int]

ALL_SCORES_UP_TO = 33

# A step between neighbouring floats at 1, a tiny unit and a huge one. The product of two tiny
# differences does not yet underflow; in a thorough check it does.
_EXTREMES = {
    "float32": (Fraction(1, 2**23), Fraction(1, 2**60), Fraction(2**115)),
    "float64": (Fraction(1, 2**52), Fraction(1, 2**400), Fraction(2**1000)),
    "exact": (Fraction(1, 10**20), Fraction(1, 10**30), Fraction(10**30)),
}
# At 92,683 the pairs pass 32 bits, and the product of two such counts has passed 63.
LADDER = (*FIRST_SIZES, *WORD_SIZES, 513, 1025, 2345, 8193, 32769, 92683)


def patterns(m: int) -> Iterator[tuple[int, ...]]:
    """Every pattern of ties on m labels: the weak orders."""
    return (p for p in product(range(m), repeat=m) if max(p) + 1 == len(set(p)))


def _scorings(s: Sampler) -> list[tuple[str, Callable[[int], Fraction]]]:
    """Increasing functions of a level from 0 to m - 1."""
    # Float32's own extremes tell an epsilon or a sentinel from scores that are narrowed to it.
    narrower = s.arithmetic == "float64" and s.rng.random() < 1 / 3
    step, tiny, huge = _EXTREMES["float32" if narrower else s.arithmetic]
    tiny, middle = tiny**2 if s.thorough else tiny, s.rng.randrange(min(s.m, 3))
    return [
        ("ties", lambda level: Fraction(1 + level**2, 8 if s.dyadic else 7)),
        ("negative", lambda level: Fraction(level - middle)),
        ("near-tie", lambda level: 1 + level * step),
        ("negative", lambda level: Fraction(level - s.m, 4)),
        ("tiny", lambda level: (level - middle) * tiny),
        ("huge", lambda level: (level - middle - 1) * huge),
        ("near-tie", lambda level: (level * step - 2) * 2**30),
    ]


def _levels(s: Sampler, count: int) -> list[int]:
    """A random pattern that has at most so many levels; m of them have no tie."""
    return s.order() if count >= s.m else s.rng.choices(range(max(1, count)), k=s.m)


def _one_tie(s: Sampler) -> list[int]:
    level = s.rng.randrange(s.m)
    return [x - (x > level) for x in s.order()]


def whole_scores(levels: Sequence[int]) -> Numbers:
    return tuple(map(cache(Fraction), levels))


def drawn_scores(s: Sampler, large_ties: bool = True) -> Iterator[tuple[str, Numbers]]:
    """Scores with many ties, few and none, under each scoring if there are few labels."""
    yield "ties", whole_scores(_levels(s, s.m // 2 + 1) if large_ties else _one_tie(s))
    yield "inverse-permutation", whole_scores(s.order())
    if large_ties and s.m <= 2345:
        yield "ties", whole_scores(_levels(s, 3))
    for flag, scoring in _scorings(s) if s.m <= ALL_SCORES_UP_TO else ():
        many = large_ties and s.rng.random() < 0.5
        yield flag, tuple(map(scoring, _levels(s, s.m - 1) if many else _one_tie(s)))


def _to_sort(s: Sampler) -> Iterator[Flagged]:
    """A large tie has too many orders to list."""
    return ((flag, SCORES(x)) for flag, x in drawn_scores(s, large_ties=s.m <= 6))


def _to_place(s: Sampler) -> Iterator[Flagged]:
    yield from ((flag, SCORES(x)) for flag, x in drawn_scores(s))
    if s.m <= 2345:
        yield "ties", SCORES(whole_scores([0] * s.m))


def _every_pattern(s: Sampler) -> Iterator[Input]:
    return (SCORES(whole_scores(p)) for p in (patterns(s.m) if s.m <= 5 + s.thorough else ()))


def _pairs(s: Sampler) -> Iterator[Flagged]:
    rising = [*range(s.m - 1), s.m - 2]
    near = list(rising)
    near[s.m // 2 - 1], near[s.m // 2] = near[s.m // 2], near[s.m // 2 - 1]
    x, large = whole_scores(range(s.m)), s.m > 2**16
    yield "overflow" if large else "nearly-equal", X(x) | Y(whole_scores(near))
    tied = [_levels(s, min(s.m // 2 + 1, 500)), _levels(s, 3)]
    if large:  # Four labels in five are last in both, so the pairs within one tie pass 31 bits.
        tied = [[0 if i % 5 else level for i, level in enumerate(side)] for side in tied]
    yield "ties", X(whole_scores(tied[0])) | Y(whole_scores(tied[1]))
    yield "overflow" if large else "reversed-order", X(x) | Y(x[::-1])
    if s.m <= 8193:
        yield "rounding", X(x) | Y(x)
    if s.m > 2345:
        return
    mine, other = list(drawn_scores(s)), [y for _, y in drawn_scores(s)]
    yield "rounding", X(mine[0][1]) | Y(mine[0][1])
    yield "ties", X(x) | Y(whole_scores([0] * s.m))
    for (flag, first), second in zip(mine, other, strict=True):
        yield flag, X(first) | Y(s.rng.choice([second, other[0]]))
        if s.m <= 12:
            yield flag, X(other[0]) | Y(first)


def _every_pair(s: Sampler) -> Iterator[Input]:
    """Among four labels, x is sorted: every other pair is one of those with the labels renamed."""
    each = list(map(whole_scores, patterns(s.m))) if s.m <= 4 + s.thorough else []
    for x, y in product([x for x in each if s.m < 4 or list(x) == sorted(x)], each):
        given = X(x) | Y(y)
        yield given.restricted(s.order()) if s.m >= 4 else given


def _untied_pairs(s: Sampler) -> Iterator[Flagged]:
    """Orders at random, at and near either end, and with tau at or next to 0."""
    m, pairs = s.m, math.comb(s.m, 2)
    near = [("rounding", 0), ("nearly-equal", 1), ("reversed-order", pairs), ("ties", pairs // 2)]
    for flag, count in [*near, ("off-by-one", pairs // 2 + 1), ("another-loss", pairs // 3)]:
        left, order = list(range(m)), []
        while left:  # taking the i-th least of those left makes i inversions
            order.append(left.pop(i := min(count, len(left) - 1)))
            count -= i
        yield flag, (X(whole_scores(range(m))) | Y(whole_scores(order))).restricted(s.order())
    for flag, scoring in _scorings(s) if m <= 12 else _scorings(s)[:1]:
        yield flag, X(tuple(map(scoring, s.order()))) | Y(tuple(map(scoring, s.order())))


def _every_order(s: Sampler) -> Iterator[Input]:
    for order in permutations(range(s.m)) if s.m <= 5 else ():
        yield X(whole_scores(s.order())) | Y(whole_scores(order))


def _with_extremes(given: Input, rng: random.Random, extremes: Numbers) -> Iterator[Input]:
    """Each extreme as one score and as two, then several, in one list of scores or in both."""
    fields = score_fields(given)
    mixed = (rng.choices(extremes, k=n) for n in (2, 3, given.m))
    for some in [*([x] * n for x in extremes[:2] for n in (1, 2)), *mixed]:
        changed = given
        for field in rng.choice([fields, fields[:1], fields[-1:]]):
            placed = dict(zip(rng.sample(range(given.m), given.m), some, strict=False))
            changed |= field(tuple(placed.get(a, x) for a, x in enumerate(given[field])))
        yield changed


def _with_int64(given: Input, rng: random.Random, calling: CallingConvention) -> Iterator[Input]:
    ends = [-(2**63), 2**63 - 1024, -(2**62), 2**62, 2**53, 0]
    ends += [-(2**63) + 1024, 2**63 - 2048] if calling.arithmetic == "float64" else []
    if calling.arrays not in (False, "int32") and calling.arithmetic != "exact":
        for field in score_fields(given):
            given |= field(tuple(Fraction(rng.randint(-2, given.m)) for _ in range(given.m)))
        sign = -1 if calling.lower_is_better else 1
        yield from _with_extremes(given, rng, numbers(*(sign * x for x in ends)))


def _constant(given: Input, rng: random.Random, calling: CallingConvention) -> Iterator[Input]:
    same = (Fraction(rng.choice((0, 8, -3, 20)), 8),) * given.m
    return iter([given | X(same), given | Y(same), X(same) | Y(same)])


def _both_vary(x: Input) -> bool:
    return all(any(score != scores[0] for score in scores) for scores in (x[X], x[Y]))


INFINITE = Edge(
    INFINITE_SCORES,
    lambda given, rng, calling: _with_extremes(given, rng, (INFINITY, -INFINITY)),
    lambda x: not all(are_finite(x[field]) for field in score_fields(x)),
    in_batches=True,
)
_INT64 = Edge(
    "arrays of extreme int64 scores",
    _with_int64,
    lambda x: any(abs(score) >= 2**62 for field in score_fields(x) for score in x[field]),
)
_INT64_IN_POSITIONS = replace(
    _INT64,
    generate=lambda x, rng, calling: (
        _with_int64(x, rng, calling) if calling.of_answer.rankings == "positions" else ()
    ),
)
_CONSTANT = Edge("a constant list", _constant, lambda x: not _both_vary(x), undefined=(0,))

_EXAMPLE = SCORES(numbers(2, 1, 1)) | X(numbers(1, 2, 2)) | Y(numbers(3, 1, 2))
_NO_SCORES: list[FlaggedJson] = [("no-labels", {"scores": []})]
_TO_PLACE = Cases(_to_place, _every_pattern, _EXAMPLE, _NO_SCORES, edges=[INFINITE, _INT64])
_PAIRS = Cases(
    _pairs,
    _every_pair,
    _EXAMPLE,
    invalid=[("no-labels", {"x": [], "y": []}), ("different-labels", {"y": numbers(1, 2)})],
    fixed=[("ties", X(numbers(1, 1, 2, 3)) | Y(numbers(2, 1, 1, 3)))],  # rho 1/2, tau-b 2/5
    edges=[INFINITE, _INT64],
)
_VARYING_PAIRS = replace(
    _PAIRS,
    invalid=[
        *_PAIRS.invalid,
        ("undefined", {"x": numbers(1, 1, 1)}),
        ("undefined", {"y": numbers(0, 0, 0)}),
    ],
    precondition=_both_vary,
    edges=[INFINITE, _INT64, _CONSTANT],
)
_UNTIED_PAIRS = Cases(
    _untied_pairs,
    _every_order,
    X(numbers(1, 2, 3)) | Y(numbers(3, 1, 2)),
    invalid=[*_PAIRS.invalid, ("undefined", {"y": numbers(1, 2, 1)})],
    fixed=[("ties", X(numbers(0, 1, 2, 3)) | Y(numbers(1, 3, 0, 2)))],
    precondition=lambda x: distinct(x[X]) == distinct(x[Y]) == x.m,
    edges=[INFINITE],
)


def sortable(x: Input, field: ScoresField = SCORES) -> Exacts:
    """The scores, unless sorting them is too much work. Whole ones sort far faster as ints."""
    work.require_sorting(scores := x[field])
    return [a.numerator for a in scores] if all(a.denominator == 1 for a in scores) else scores


def _sorted(x: Input) -> Value:
    """A tie of n labels has n! orders, and writing that number is quadratic in its digits."""
    scores = sortable(x)
    digits = sum(math.lgamma(n + 1) for n in Counter(scores).values()) / math.log(10)
    work.require_steps(digits**2 / 10_000, "counting the orders of the ties")
    return exactrank.sort_scores(scores)


def _descents(question: Question, ranking: Ranking[int], tolerance: Tolerance) -> Regrets:
    scores = question.input[SCORES]
    for a, b in pairwise(ranking.order):
        if (lead := scores[b] - scores[a]) > 0:
            yield misplaced(a, b, lead)


class _Positions(Vector):
    """They count from 1, unless the function declares a base."""

    def from_python(self, result: object, m: int, calling: CallingConvention) -> Answer:
        answer = super().from_python(result, m, calling)
        return answer.each_number(lambda x: x + 1) if calling.declared_base == 0 else answer

    def describe(self, solution: Solution, calling: CallingConvention) -> str:
        less = calling.declared_base == 0
        return super().describe(Solution(tuple(x - less for x in solution.numbers)), calling)


def _positions(x: Input) -> list[Fraction]:
    return score_positions(sortable(x), ties=x[POSITION_TIES])


def _percentiles(x: Input) -> list[Fraction]:
    return exactrank.percentile_rank(sortable(x), ties=x[POSITION_TIES])


def _positions_of_many(choices: Input, scores: Any) -> Any:
    """As an array of floats, which hold whole numbers and halves exactly."""
    from exactrank.fast.arrays import twice_positions  # which loads numpy

    return twice_positions(scores, choices[POSITION_TIES]) / 2


def _percentiles_of_many(choices: Input, scores: Any) -> Any:
    positions = _positions_of_many(choices, scores)
    return positions / (positions.max() if choices[POSITION_TIES] == "dense" else len(positions))


def _rescaled(name: str, meaning: str, formula: Callable[[Fraction, int], Fraction]) -> KnownBug:
    """The bug under which a percentile is `formula(the position, the right divisor)`."""

    def solve(x: Input) -> Value:
        last = distinct(x[SCORES]) if x[POSITION_TIES] == "dense" else x.m
        return [formula(position, last) for position in _positions(x)]

    return computes(meaning, solve, name)


def _divided(meaning: str, divisor: Callable[[Input], Exact]) -> KnownBug:
    def solve(x: Input) -> Value:
        last = divisor(x)
        return [position / last for position in _positions(x)]

    return computes(meaning, solve, _DIVISOR)


_DIVISOR = "wrong divisor"
_PERCENTILE_BUGS = [
    _divided("dense positions are divided by m, not by the distinct scores", lambda x: x.m),
    _divided("it divides by the distinct scores", lambda x: distinct(x[SCORES])),
    _rescaled(_DIVISOR, "it divides by m + 1", lambda p, m: p / (m + 1)),
    _rescaled(_DIVISOR, "it is (position - 1)/(m - 1), as in SQL", lambda p, m: (p - 1) / (m - 1)),
    _rescaled(Cause.BASE, "the positions count from 0", lambda p, m: (p - 1) / m),
    _rescaled(Cause.NORMALISED, "the answer is in percent", lambda p, m: 100 * p / m),
    _divided("it divides by the last position, which a tie lowers", lambda x: max(_positions(x))),
]


def _correlation(correlation: Callable[[Exacts, Exacts], Value], result: Number) -> Operation:
    return Operation(
        correlation.__name__,
        (X, Y),
        result,
        lambda x: correlation(sortable(x, X), sortable(x, Y)),
        Sizes(92683, 92683, LADDER, least=2, overflow=92683),
        _VARYING_PAIRS,
        on_arrays=lambda choices, x, y: correlation(x, y),
    )


def _pearson(ranked: Callable[[Exacts], Exacts], x: Input) -> Value:
    """Pearson's correlation of what `ranked` makes of each list."""
    u, v = ranked(sortable(x, X)), ranked(sortable(x, Y))
    u, v = ([len(u) * a - total for a in values] for values, total in ((u, sum(u)), (v, sum(v))))
    return over_root(sum(map(mul, u, v)), sum(map(mul, u, u)) * sum(map(mul, v, v)))


def _unranked(scores: Exacts) -> Exacts:
    if not X.is_ordinary(tuple(map(Fraction, scores))):
        raise OverflowError("floats cannot correlate scores that are huge, tiny or one step apart")
    return scores


def _by_index(scores: Exacts) -> list[int]:
    return inverse(sorted(range(len(scores)), key=scores.__getitem__))


def _least(scores: Exacts) -> list[Fraction]:
    return score_positions([-score for score in scores], ties="min")


def _rho_without_ties(x: Input) -> Fraction:
    both = zip(score_positions(sortable(x, X)), score_positions(sortable(x, Y)), strict=True)
    return 1 - Fraction(6 * sum((a - b) ** 2 for a, b in both), x.m**3 - x.m)


def _agreement(x: Input) -> int:
    """The concordant pairs less the discordant ones."""
    return int(exactrank.tau_a(sortable(x, X), sortable(x, Y)) * math.comb(x.m, 2))


def _gamma(x: Input) -> Fraction:
    lists = x[X], x[Y], zip(x[X], x[Y], strict=True)
    in_x, in_y, in_both = (sum(math.comb(n, 2) for n in Counter(a).values()) for a in lists)
    return Fraction(_agreement(x), math.comb(x.m, 2) - in_x - in_y + in_both)


_GAMMA = "it is Goodman and Kruskal's gamma, whose divisor leaves out the tied pairs"
_RHO_BUGS = [
    computes("it is Pearson's correlation of the scores themselves", partial(_pearson, _unranked)),
    computes("ties are broken by index", partial(_pearson, _by_index)),
    computes("a tie gets its least rank, not the mean", partial(_pearson, _least)),
    computes("it is 1 - 6D/(m³ - m), which holds only without ties", _rho_without_ties),
]


def _p_value(x: Input) -> Fraction:
    return exactrank.tau_p_value(sortable(x, X), sortable(x, Y))


def _tail(m: int, agreement: int) -> Fraction:
    """The share of the orders whose concordant less discordant pairs are at least so many."""
    orders = [1]
    for i in range(2, m + 1):
        orders = [sum(orders[max(0, d - i + 1) : d + 1]) for d in range(len(orders) + i - 1)]
    return Fraction(sum(orders[: (math.comb(m, 2) - agreement) // 2 + 1]), math.factorial(m))


def _tail_bug(meaning: str, formula: Callable[[int, int], Exact]) -> KnownBug:
    """The bug under which the p-value is `formula(m, the agreement)`."""
    return computes(meaning, lambda x: formula(x.m, _agreement(x)), "wrong tail")


def _from_normal_tail(q: Question, answer: Answer) -> Answer:
    """The right answer in place of the normal tail, with or without a correction for continuity."""
    spread = math.sqrt(q.m * (q.m - 1) * (2 * q.m + 5) / 9)
    tails = [math.erfc(max(0, abs(_agreement(q.input)) - less) / spread) for less in (0, 1)]
    if any(math.isclose(p, tail, rel_tol=1e-5) for p in answer.numbers or () for tail in tails):
        return Answer(q.solution.numbers)
    return answer


_NORMAL_TAIL = "it is the normal tail, at least past some size; max_labels stops a check before it"
_P_VALUE_BUGS = [
    _tail_bug("doubling counts tau = 0 twice, and passes 1", lambda m, s: 2 * _tail(m, abs(s))),
    _tail_bug("it is one-sided", lambda m, s: _tail(m, abs(s))),
    _tail_bug("it is one-sided, for a greater tau", _tail),
    _tail_bug("it doubles the upper tail, if tau < 0 too", lambda m, s: 2 * min(_tail(m, s), HALF)),
    _tail_bug("it leaves out orders that are just as far", lambda m, s: 2 * _tail(m, abs(s) + 2)),
    KnownBug("approximate", _NORMAL_TAIL, corrected=_from_normal_tail),
]
_FROM_ZERO = undone_by(Cause.BASE, "the positions count from 0", lambda x: x + 1)
_SIZES = Sizes(32769, 92683, LADDER)

ON_SCORES = (
    Operation(
        "sort_scores",
        (SCORES,),
        Orders(_descents),
        _sorted,
        _SIZES,
        replace(_TO_PLACE, drawn=_to_sort, edges=[INFINITE, _INT64_IN_POSITIONS]),
        scale=lambda x: 0,  # comparing floats needs no rounding
    ),
    Operation(
        "score_positions",
        (SCORES, POSITION_TIES),
        _Positions("1-based position"),
        _positions,
        _SIZES,
        _TO_PLACE,
        known_bugs=[replace(_FROM_ZERO, options=(("base", 0),))],
        scale=lambda x: x.m,
        on_arrays=_positions_of_many,
    ),
    replace(
        _correlation(exactrank.tau_a, Number()), cases=_PAIRS, known_bugs=[computes(_GAMMA, _gamma)]
    ),
    _correlation(exactrank.tau_b, Real()),
    _correlation(exactrank.tau_c, Number()),
    replace(_correlation(exactrank.midrank_rho, Real()), known_bugs=_RHO_BUGS),
    Operation(
        "percentile_rank",
        (SCORES, POSITION_TIES),
        Vector("percentile"),
        _percentiles,
        _SIZES,
        _TO_PLACE,
        _PERCENTILE_BUGS,
        on_arrays=_percentiles_of_many,
    ),
    Operation(
        "tau_p_value",
        (X, Y),
        Probability(),
        _p_value,
        Sizes(65, 171, (*FIRST_SIZES, 21, 33, 50, 65, 129), least=2, in_vectors=33),
        _UNTIED_PAIRS,
        _P_VALUE_BUGS,
        scale=_p_value,
    ),
)
