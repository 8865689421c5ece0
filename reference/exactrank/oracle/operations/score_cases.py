"""The cases of the operations on scores: every pattern of ties, and numbers at the edges.

A pattern gives each label a level 0, 1, ..., and a palette turns the levels into scores.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product

from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.scores import DEPTH, GAIN, RELEVANCE, SCORES, Grades, X, Y
from exactrank.oracle.kinds.targets import Numbers
from exactrank.oracle.operations.operation import Cases, Flagged, Spelled
from exactrank.oracle.operations.sampler import Sampler
from exactrank.scored import MAX_EXPONENTIAL_GRADE

ALL_KINDS_UP_TO = 33

# A step between neighbouring floats at 1, a tiny unit and a huge one. The product of two tiny
# differences does not yet underflow; in a thorough check it does.
_EDGES = {
    "float32": (Fraction(1, 2**23), Fraction(1, 2**60), Fraction(2**115)),
    "float64": (Fraction(1, 2**52), Fraction(1, 2**400), Fraction(2**1000)),
    "exact": (Fraction(1, 10**20), Fraction(1, 10**30), Fraction(10**30)),
}
# Where 2^grade passes 31, 32, 53, 63 and 64 bits, and then the range of float32.
_HIGH_GRADES = {
    "exact": (31, 32, 54, 63, 64, 70),
    "float32": (31, 32, 54, 63, 64, 100),
    "float64": (31, 32, 54, 63, 64, 200),
}


def numbers(*values: int) -> Numbers:
    return tuple(map(Fraction, values))


def patterns(m: int) -> Iterator[tuple[int, ...]]:
    """Every pattern of ties on m labels: the weak orders."""
    return (p for p in product(range(m), repeat=m) if max(p) + 1 == len(set(p)))


def _palettes(s: Sampler) -> list[tuple[str, Callable[[int], Fraction]]]:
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


def _whole(levels: Sequence[int]) -> Numbers:
    return tuple(map(cache(Fraction), levels))


def _scores(s: Sampler, large_ties: bool = True) -> Iterator[tuple[str, Numbers]]:
    """Scores with many ties, few and none, in each palette if there are few labels."""
    yield "ties", _whole(_levels(s, s.m // 2 + 1) if large_ties else _one_tie(s))
    yield "inverse-permutation", _whole(s.order())
    if large_ties and s.m <= 2345:
        yield "ties", _whole(_levels(s, 3))
    for flag, palette in _palettes(s) if s.m <= ALL_KINDS_UP_TO else ():
        many = large_ties and s.rng.random() < 0.5
        yield flag, tuple(map(palette, _levels(s, s.m - 1) if many else _one_tie(s)))


def _to_sort(s: Sampler) -> Iterator[Flagged]:
    """A large tie has too many orders to list."""
    return ((flag, SCORES(x)) for flag, x in _scores(s, large_ties=s.m <= 6))


def _to_place(s: Sampler) -> Iterator[Flagged]:
    yield from ((flag, SCORES(x)) for flag, x in _scores(s))
    if s.m <= 2345:
        yield "ties", SCORES(_whole([0] * s.m))


def _every_pattern(s: Sampler) -> Iterator[Input]:
    return (SCORES(_whole(p)) for p in (patterns(s.m) if s.m <= 5 + s.thorough else ()))


def _pairs(s: Sampler) -> Iterator[Flagged]:
    rising = [*range(s.m - 1), s.m - 2]
    near = list(rising)
    near[s.m // 2 - 1], near[s.m // 2] = near[s.m // 2], near[s.m // 2 - 1]
    x, large = _whole(range(s.m)), s.m > 2**16
    yield "overflow" if large else "nearly-equal", X(x) | Y(_whole(near))
    tied = [_levels(s, min(s.m // 2 + 1, 500)), _levels(s, 3)]
    if large:  # Four labels in five are last in both, so the pairs within one tie pass 31 bits.
        tied = [[0 if i % 5 else level for i, level in enumerate(side)] for side in tied]
    yield "ties", X(_whole(tied[0])) | Y(_whole(tied[1]))
    yield "overflow" if large else "reversed-order", X(x) | Y(x[::-1])
    if s.m <= 8193:
        yield "rounding", X(x) | Y(x)
    if s.m > 2345:
        return
    mine, other = list(_scores(s)), [y for _, y in _scores(s)]
    yield "rounding", X(mine[0][1]) | Y(mine[0][1])
    yield "ties", X(x) | Y(_whole([0] * s.m))
    for (flag, first), second in zip(mine, other, strict=True):
        yield flag, X(first) | Y(s.rng.choice([second, other[0]]))
        if s.m <= 12:
            yield flag, X(other[0]) | Y(first)


def _every_pair(s: Sampler) -> Iterator[Input]:
    """Among four labels, x is sorted: every other pair is one of those with the labels renamed."""
    each = list(map(_whole, patterns(s.m))) if s.m <= 4 + s.thorough else []
    for x, y in product([x for x in each if s.m < 4 or list(x) == sorted(x)], each):
        given = X(x) | Y(y)
        yield given.restricted(s.order()) if s.m >= 4 else given


def _grades(s: Sampler, share: float, grades: Sequence[int]) -> Grades:
    """About this share of the labels, and at least one, have one of the grades."""
    relevant = set(s.order()[: max(1, round(share * s.m))])
    return tuple(s.rng.choice(grades) if label in relevant else 0 for label in range(s.m))


def _queries(s: Sampler) -> Iterator[Flagged]:
    m, choice = s.m, s.rng.choice

    def query(scores: Numbers, grades: Grades, k: int = 0) -> Input:
        return SCORES(scores) | RELEVANCE(grades) | DEPTH(k or s.rng.randint(1, m))

    drawn = list(_scores(s))
    yield "ties", query(drawn[0][1], _grades(s, 0.5, (1, 2, 3)), m)
    if m > 8193 and not s.thorough:
        return
    for flag, scores in drawn:
        yield flag, query(scores, _grades(s, choice((0, 0.3, 0.6)), choice(((1,), (1, 2, 3)))))
    untied = drawn[1][1]
    last = tuple(int(score == 0) for score in untied)
    yield from (("off-by-one", query(untied, last, k)) for k in (m, m - 1) if k)
    if m <= 257:
        yield "ties", query(_whole([0] * m), _grades(s, choice((0, 0.5)), (1,)))
        yield "cutoff", query(untied, _grades(s, 0.8, (1, 2)), (m + 2) // 3)
        yield "cutoff", query(choice(drawn)[1], _grades(s, 1, (1, 2, 3)))
    if m <= ALL_KINDS_UP_TO:
        high = choice(_HIGH_GRADES[s.arithmetic])
        yield "high-grade", query(choice(drawn[:3])[1], _grades(s, 0.6, (high, high - 1)), m)
        if GAIN not in s.fields or "linear" in s.choices[GAIN]:
            grades = _grades(s, 0.6, (4096, 5000, 65536))  # too high for the other gain
            yield "high-grade", query(drawn[0][1], grades) | GAIN("linear")


def _is_a_query(x: Input) -> bool:
    exponential = GAIN in x and x[GAIN] == "exponential"
    return any(x[RELEVANCE]) and not (exponential and max(x[RELEVANCE]) > MAX_EXPONENTIAL_GRADE)


def _every_query(s: Sampler) -> Iterator[Input]:
    """Every pattern of ties with every set of relevant labels; up to m = 3, with every k."""
    m = s.m
    for levels in patterns(m) if m <= 4 + s.thorough else ():
        for relevant in product((0, 1), repeat=m):
            for k in range(1, m + 1) if m <= 3 else [s.rng.randint(1, m)]:
                grades = tuple(r * s.rng.choice((1, 1, 2, 3)) for r in relevant)
                yield SCORES(_whole(levels)) | RELEVANCE(grades) | DEPTH(k)


_EXAMPLE = (
    SCORES(numbers(2, 1, 1))
    | X(numbers(1, 2, 2))
    | Y(numbers(3, 1, 2))
    | RELEVANCE((1, 0, 2))
    | DEPTH(2)
)
_INVALID: tuple[Spelled, ...] = (
    ("no-labels", {"x": [], "y": []}),
    ("different-labels", {"y": list(numbers(1, 2))}),
    ("different-labels", {"relevance": [1, 0]}),
    ("out-of-range", {"relevance": [1, -1, 0]}),
    ("out-of-range", {"k": 0}),
    ("out-of-range", {"k": 4}),
    ("undefined", {"relevance": [0, 0, 0]}),
)
_NO_SCORES: tuple[Spelled, ...] = (("no-labels", {"scores": []}),)

TO_SORT = Cases((), _to_sort, _every_pattern, _EXAMPLE, _NO_SCORES)
TO_PLACE = Cases((), _to_place, _every_pattern, _EXAMPLE, _NO_SCORES)
SCORE_PAIRS = Cases(
    [("ties", X(numbers(1, 1, 2, 3)) | Y(numbers(2, 1, 1, 3)))],  # rho is 1/2, and tau-b 2/5
    _pairs,
    _every_pair,
    _EXAMPLE,
    _INVALID,
)
QUERIES = Cases(
    [
        ("ties", SCORES(numbers(1, 1, 1)) | RELEVANCE((0, 1, 0)) | DEPTH(3)),  # the mean place is 2
        ("cutoff", SCORES(numbers(4, 3, 2, 1)) | RELEVANCE((1, 0, 1, 0)) | DEPTH(3)),  # AP is 5/6
        ("cutoff", SCORES(numbers(4, 3, 2, 1)) | RELEVANCE((0, 1, 1, 1)) | DEPTH(2)),  # 3 divisors
    ],
    _queries,
    _every_query,
    _EXAMPLE,
    _INVALID,
    wanted=_is_a_query,
)
