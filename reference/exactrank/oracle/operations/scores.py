"""The operations on scores alone: sorting, positions and correlations.

Their cases have every pattern of ties, and extreme numbers. A pattern gives each label a level
0, 1, ..., and a palette turns the levels into scores.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from math import comb
from operator import mul
from typing import Any, TypeAlias, cast

import exactrank
from exactrank import Irrational, Ranking, score_positions
from exactrank.checks import PositionTies
from exactrank.irrational import over_root
from exactrank.oracle.kinds.answer import (
    BASE,
    Answer,
    KnownBug,
    Question,
    Solution,
    Tolerance,
    shown,
)
from exactrank.oracle.kinds.calling import CallingConvention, inverse
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Number, Real, Vector
from exactrank.oracle.kinds.orders import Orders
from exactrank.oracle.kinds.scores import (
    INFINITE_SCORES,
    INFINITY,
    POSITION_TIES,
    SCORES,
    ScoresField,
    X,
    Y,
    has_infinity,
)
from exactrank.oracle.kinds.targets import Numbers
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
    Undefined,
    number,
)

Exacts: TypeAlias = Sequence[Fraction | int]

ALL_KINDS_UP_TO = 33

# A step between neighbouring floats at 1, a tiny unit and a huge one. The product of two tiny
# differences does not yet underflow; in a thorough check it does.
_EDGES = {
    "float32": (Fraction(1, 2**23), Fraction(1, 2**60), Fraction(2**115)),
    "float64": (Fraction(1, 2**52), Fraction(1, 2**400), Fraction(2**1000)),
    "exact": (Fraction(1, 10**20), Fraction(1, 10**30), Fraction(10**30)),
}


def numbers(*values: int) -> Numbers:
    return tuple(map(Fraction, values))


def patterns(m: int) -> Iterator[tuple[int, ...]]:
    """Every pattern of ties on m labels: the weak orders."""
    return (p for p in product(range(m), repeat=m) if max(p) + 1 == len(set(p)))


def palettes(s: Sampler) -> list[tuple[str, Callable[[int], Fraction]]]:
    """Increasing functions of a level from 0 to m - 1."""
    # Float32's own edges tell an epsilon or a sentinel from scores that are narrowed to it.
    narrower = s.arithmetic == "float64" and s.rng.random() < 1 / 3
    step, tiny, huge = _EDGES["float32" if narrower else s.arithmetic]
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
    """Scores with many ties, few and none, in each palette if there are few labels."""
    yield "ties", whole_scores(_levels(s, s.m // 2 + 1) if large_ties else _one_tie(s))
    yield "inverse-permutation", whole_scores(s.order())
    if large_ties and s.m <= 2345:
        yield "ties", whole_scores(_levels(s, 3))
    for flag, palette in palettes(s) if s.m <= ALL_KINDS_UP_TO else ():
        many = large_ties and s.rng.random() < 0.5
        yield flag, tuple(map(palette, _levels(s, s.m - 1) if many else _one_tie(s)))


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


_EXAMPLE = SCORES(numbers(2, 1, 1)) | X(numbers(1, 2, 2)) | Y(numbers(3, 1, 2))
_INVALID: tuple[FlaggedJson, ...] = (
    ("no-labels", {"x": [], "y": []}),
    ("different-labels", {"y": list(numbers(1, 2))}),
)
_NO_SCORES: tuple[FlaggedJson, ...] = (("no-labels", {"scores": []}),)


def _score_fields(given: Input) -> list[ScoresField]:
    return [field for field in given if isinstance(field, ScoresField)]


def _with_extremes(given: Input, rng: random.Random, extremes: Numbers) -> Iterator[Input]:
    """Each extreme as one score and as two, then several, in one list of scores or in both."""
    fields = _score_fields(given)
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
        for field in _score_fields(given):
            given |= field(tuple(Fraction(rng.randint(-2, given.m)) for _ in range(given.m)))
        sign = -1 if calling.lower_is_better else 1
        yield from _with_extremes(given, rng, numbers(*(sign * x for x in ends)))


def _constant(given: Input, rng: random.Random, calling: CallingConvention) -> Iterator[Input]:
    same = (Fraction(rng.choice((0, 8, -3, 20)), 8),) * given.m
    return iter([given | X(same), given | Y(same), X(same) | Y(same)])


def _varies(scores: Numbers) -> bool:
    return any(score != scores[0] for score in scores)


INFINITE = Edge(
    INFINITE_SCORES,
    lambda given, rng, calling: _with_extremes(given, rng, (INFINITY, -INFINITY)),
    lambda x: any(has_infinity(x[field]) for field in _score_fields(x)),
    in_batches=True,
)
INT64 = Edge(
    "arrays of extreme int64 scores",
    _with_int64,
    lambda x: any(abs(score) >= 2**62 for field in _score_fields(x) for score in x[field]),
)
CONSTANT = Edge(
    "a constant list", _constant, lambda x: not (_varies(x[X]) and _varies(x[Y])), Undefined(0)
)

_ORDINAL = replace(
    INT64,
    made=lambda x, rng, calling: (
        _with_int64(x, rng, calling) if calling.of_answer.rankings == "positions" else ()
    ),
)

TO_SORT = Cases((), _to_sort, _every_pattern, _EXAMPLE, _NO_SCORES, edges=[INFINITE, _ORDINAL])
TO_PLACE = Cases((), _to_place, _every_pattern, _EXAMPLE, _NO_SCORES, edges=[INFINITE, INT64])
SCORE_PAIRS = Cases(
    [("ties", X(numbers(1, 1, 2, 3)) | Y(numbers(2, 1, 1, 3)))],  # rho is 1/2, and tau-b 2/5
    _pairs,
    _every_pair,
    _EXAMPLE,
    _INVALID,
    edges=[INFINITE, INT64],
)


# At 92,683 the pairs pass 32 bits, and the product of two such counts has passed 63.
LADDER = (*FIRST_SIZES, *WORD_SIZES, 513, 1025, 2345, 8193, 32769, 92683)


def sortable(x: Input, field: ScoresField = SCORES) -> Exacts:
    """The scores, unless sorting them is too much work. Whole ones sort far faster as ints."""
    work.require_sorting(scores := x[field])
    return [a.numerator for a in scores] if all(a.denominator == 1 for a in scores) else scores


def _descents(
    question: Question, ranking: Ranking[int], tolerance: Tolerance
) -> Iterator[tuple[Fraction, str]]:
    scores = question.input[SCORES]
    for a, b in pairwise(ranking.order):
        if (lead := scores[b] - scores[a]) > 0:
            yield lead, f"label {a} is before label {b}, which scores {shown(lead)} more"


class _Positions(Vector):
    """They count from 1, unless the function declares a base."""

    def take(self, result: object, m: int, calling: CallingConvention) -> Answer:
        answer = super().take(result, m, calling)
        return answer.each_number(lambda x: x + 1) if calling.declared_base == 0 else answer

    def in_words(self, solution: Solution, calling: CallingConvention) -> str:
        less = calling.declared_base == 0
        return super().in_words(Solution(tuple(x - less for x in solution.numbers)), calling)


def _positions(x: Input) -> Solution:
    return Solution(tuple(score_positions(sortable(x), ties=cast(PositionTies, x[POSITION_TIES]))))


def positions_of_many(choices: Input, scores: Any) -> Any:
    """As an array of floats, which hold whole numbers and halves exactly."""
    from exactrank.fast.arrays import twice_positions  # which loads numpy

    return twice_positions(scores, cast(PositionTies, choices[POSITION_TIES])) / 2


_VARYING = replace(
    SCORE_PAIRS,
    invalid=[
        *SCORE_PAIRS.invalid,
        ("undefined", {"x": list(numbers(1, 1, 1))}),
        ("undefined", {"y": list(numbers(0, 0, 0))}),
    ],
    wanted=lambda x: _varies(x[X]) and _varies(x[Y]),
    edges=[INFINITE, INT64, CONSTANT],
)


def _correlation(
    name: str, correlation: Callable[[Exacts, Exacts], Fraction | Irrational], result: Number
) -> Operation:
    return Operation(
        name,
        (X, Y),
        result,
        solve=lambda x: number(correlation(sortable(x, X), sortable(x, Y))),
        scale=lambda x: 1,
        sizes=Sizes(92683, 92683, LADDER, least=2, overflow=92683),
        cases=_VARYING,
        on_arrays=lambda choices, x, y: correlation(x, y),
    )


def _pearson(x: Exacts, y: Exacts) -> Fraction | Irrational:
    u, v = ([len(x) * a - total for a in values] for values, total in ((x, sum(x)), (y, sum(y))))
    return over_root(sum(map(mul, u, v)), sum(map(mul, u, u)) * sum(map(mul, v, v)))


def _rho_without_ties(x: Exacts, y: Exacts) -> Fraction:
    squares = sum((a - b) ** 2 for a, b in zip(score_positions(x), score_positions(y), strict=True))
    return 1 - Fraction(6 * squares, len(x) ** 3 - len(x))


def _by_index(scores: Exacts) -> list[int]:
    return inverse(sorted(range(len(scores)), key=scores.__getitem__))


def _least(scores: Exacts) -> list[Fraction]:
    return score_positions([-score for score in scores], ties="min")


def _gamma(x: Exacts, y: Exacts) -> Fraction:
    both = list(zip(x, y, strict=True))
    tied = [sum(comb(n, 2) for n in Counter(values).values()) for values in (x, y, both)]
    pairs = comb(len(x), 2)
    return exactrank.tau_a(x, y) * Fraction(pairs, pairs - tied[0] - tied[1] + tied[2])


_GAMMA = "it is Goodman and Kruskal's gamma, whose divisor leaves out the tied pairs"
# Floats cannot compute this of scores that are huge, tiny or one step apart.
_PEARSON = (
    "it is Pearson's correlation of the scores themselves",
    replace(
        _correlation("", _pearson, Real()),
        cases=replace(_VARYING, wanted=lambda x: X.is_ordinary(x[X]) and Y.is_ordinary(x[Y])),
    ),
)
_NOT_MIDRANKS: dict[str, Callable[[Exacts, Exacts], Fraction | Irrational]] = {
    "ties are broken by index": lambda x, y: _pearson(_by_index(x), _by_index(y)),
    "a tie gets its least rank, not the mean": lambda x, y: _pearson(_least(x), _least(y)),
    "it is 1 - 6D/(m³ - m), which holds only without ties": _rho_without_ties,
}

SCORED = (
    Operation(
        "sort_scores",
        (SCORES,),
        Orders(_descents),
        solve=lambda x: Solution((), exactrank.sort_scores(sortable(x))),
        scale=lambda x: 0,  # comparing floats needs no rounding
        sizes=Sizes(32769, 92683, LADDER),
        cases=TO_SORT,
    ),
    Operation(
        "score_positions",
        (SCORES, POSITION_TIES),
        _Positions("1-based position"),
        solve=_positions,
        scale=lambda x: x.m,
        sizes=Sizes(32769, 92683, LADDER),
        cases=TO_PLACE,
        on_arrays=positions_of_many,
        known_bugs=[
            KnownBug(
                BASE,
                "the positions count from 0",
                corrected=lambda q, answer: answer.each_number(lambda x: x + 1),
                options=(("base", 0),),
            )
        ],
    ),
    replace(
        _correlation("tau_a", exactrank.tau_a, Number()),
        cases=SCORE_PAIRS,
        rivals=[(_GAMMA, _correlation("", _gamma, Number()))],
    ),
    _correlation("tau_b", exactrank.tau_b, Real()),
    _correlation("tau_c", exactrank.tau_c, Number()),
    replace(
        _correlation("midrank_rho", exactrank.midrank_rho, Real()),
        rivals=[
            _PEARSON,
            *((words, _correlation("", rho, Real())) for words, rho in _NOT_MIDRANKS.items()),
        ],
    ),
)
