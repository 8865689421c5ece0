"""The operations on lists of ids, and their cases: rank-biased overlap, and fusion."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, permutations, product

import exactrank
from exactrank.errors import require_within
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import BASE, KnownBug, Question, Solution
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.lists import FIRST, LISTS, OFFSET, PERSISTENCE, SECOND, Fused, Lists
from exactrank.oracle.kinds.numeric import Number, Vector, gives
from exactrank.oracle.kinds.orders import by_scores
from exactrank.oracle.operations import work
from exactrank.oracle.operations.aggregators import sorted_by
from exactrank.oracle.operations.operation import (
    Cases,
    Edge,
    Flagged,
    Operation,
    Sampler,
    Sizes,
    Undefined,
    number,
)
from exactrank.oracle.operations.scores import LADDER

MAX_FUSED = 50_000


def _lists(s: Sampler, n: int, short: bool) -> Lists:
    """n lists that hold every label between them. If `short`, each may lack some."""
    lists = [s.order()[: s.rng.randint(1, s.m) if short else s.m] for _ in range(n)]
    for label in sorted(set(range(s.m)).difference(*lists)):
        (ids := s.rng.choice(lists)).insert(s.rng.randint(0, len(ids)), label)
    return tuple(map(tuple, lists))


def _every_two(s: Sampler) -> Iterator[Lists]:
    """Among four labels, the first list is sorted."""
    each = [ids for n in range(s.m if s.m <= 4 else 0) for ids in permutations(range(s.m), n + 1)]
    return product([ids for ids in each if s.m < 4 or ids == tuple(range(len(ids)))], each)


def _is_gapless(*lists: tuple[int, ...]) -> bool:
    return len(ids := set(chain(*lists))) == max(ids, default=0) + 1


def _overlapping(s: Sampler, lists: Lists) -> Input:
    """Among many labels p is near 1, so that the last of them still count."""
    gaps = [*((2, 4, 16) if s.dyadic else (2, 3, 10)), 64, 256]
    p = 1 - Fraction(1, s.rng.choice([gap for gap in gaps if gap >= min(s.m // 4, 256)]))
    first, second = s.rng.sample(lists, 2)
    return FIRST(first) | SECOND(second) | PERSISTENCE(1 - p if s.rng.random() < 1 / s.m / 2 else p)


def _overlaps(s: Sampler) -> Iterator[Flagged]:
    order, cut = tuple(s.order()), s.rng.randint(1, s.m)
    yield "inverse-permutation", _overlapping(s, _lists(s, 2, short=False))
    yield "rounding", _overlapping(s, (order, order))
    uneven = [(order, order[:cut]), (order, order[-cut:]), (order[:cut], order[cut:])]
    for lists in [*uneven, _lists(s, 2, short=True), _lists(s, 2, short=True)]:
        yield "unranked-labels", _overlapping(s, lists)


def _overlap(x: Input) -> Solution:
    n, p = max(len(x[FIRST]), len(x[SECOND])), x[PERSISTENCE]
    digits = n * (p.denominator.bit_length() + 2) * 3 // 10
    require_within(digits, js.MAX_DIGITS, "digits in the overlap")
    return number(exactrank.rank_biased_overlap(x[FIRST], x[SECOND], p))


def _by_agreement(
    agreement: Callable[[list[int], int, int], float],
    beyond: Callable[[list[int], int, int], float] | None,
    right: Fraction,
    q: Question,
) -> float:
    """Both get the overlap at each depth, the shorter length and a depth."""
    first, second, p = q.input[FIRST], q.input[SECOND], float(q.input[PERSISTENCE])
    s, n = sorted((len(first), len(second)))
    x = [len(set(first[:d]) & set(second[:d])) for d in range(n + 1)]
    seen = sum((1 - p) * p ** (d - 1) * agreement(x, s, d) for d in range(1, n + 1))
    return seen + p**n * (beyond or agreement)(x, s, n)


def _agreement(x: list[int], s: int, d: int) -> float:
    return x[d] / d + x[s] * max(0, d - s) / (s * d)


def _extrapolating(
    meaning: str,
    agreement: Callable[[list[int], int, int], float],
    beyond: Callable[[list[int], int, int], float] | None = None,
) -> KnownBug:
    return gives("wrong extrapolation", meaning, partial(_by_agreement, agreement, beyond))


# fmt: off
_OVERLAP_BUGS = [
    _extrapolating("the longer list is cut to the shorter",
                   lambda x, s, d: x[min(s, d)] / min(s, d)),
    _extrapolating("past its end, the shorter list is taken to agree in nothing",
                   lambda x, s, d: x[d] / d),
    _extrapolating("past its end, the overlap is over the shorter list's length",
                   lambda x, s, d: x[d] / min(s, d)),
    _extrapolating("what is unseen of the shorter list counts twice, so a result can pass 1",
                   lambda x, s, d: _agreement(x, s, d) + 2 * x[d] / (d + min(s, d)) - x[d] / d,
                   _agreement),
    _extrapolating("the last term is that for even lists", _agreement, lambda x, s, d: x[d] / d),
    _extrapolating("the sum is that for even lists", lambda x, s, d: x[d] / d, _agreement),
    _extrapolating("the sum just stops, so equal lists get less than 1",
                   _agreement, lambda x, s, d: 0),
    _extrapolating("there is none, so equal lists get less than 1",
                   lambda x, s, d: x[d] / d, lambda x, s, d: 0),
    _extrapolating("there is none, and the sum stops with the shorter list",
                   lambda x, s, d: x[d] / d * (d <= s), lambda x, s, d: 0),
]
# fmt: on
_PREFIX = FIRST((0, 1, 2, 3)) | SECOND((0,)) | PERSISTENCE(Fraction(1, 2))
_OVERLAP = Operation(
    "rank_biased_overlap",
    (FIRST, SECOND, PERSISTENCE),
    Number(),
    solve=_overlap,
    scale=lambda x: 1,
    sizes=Sizes(513, 513, LADDER, in_vectors=65),
    cases=Cases(
        [("unranked-labels", _PREFIX)],
        _overlaps,
        lambda s: (_overlapping(s, two) for two in _every_two(s)),
        _PREFIX,
        [
            ("repeated-label", {"second": [1, 1]}),
            ("undefined", {"first": []}),
            ("out-of-range", {"p": Fraction(0)}),
            ("out-of-range", {"p": Fraction(1)}),
        ],
        wanted=lambda x: bool(x[FIRST] and x[SECOND]) and _is_gapless(x[FIRST], x[SECOND]),
        edges=[
            Edge(
                "an empty list",
                lambda x, rng, calling: [x | FIRST(()), x | SECOND(())],
                lambda x: bool(x[FIRST]) != bool(x[SECOND]),
                Undefined(0),
            )
        ],
    ),
    known_bugs=_OVERLAP_BUGS,
)


def _fusions(s: Sampler) -> Iterator[Flagged]:
    """Among many labels, a whole list keeps the ties small."""
    whole = _lists(s, 1, short=False) if s.m > 6 else ()
    some = _lists(s, s.rng.randint(2, 5), short=True) + whole
    for flag, lists in [
        ("inverse-permutation", _lists(s, s.rng.randint(1, 3), short=False)),
        ("unranked-labels", some),
        ("unranked-labels", _lists(s, 2 if s.m > 12 else s.rng.choice((2, 12)), short=True)),
        ("repeated-order", (*some, some[0])),
        ("no-labels", tuple(s.rng.sample([*some, ()], len(some) + 1))),
    ]:
        yield flag, LISTS(lists) | OFFSET(s.rng.choice((1, 2, 10, 60, 60)))


def _fusion(x: Input) -> Solution:
    """An id that is in no list, and is less than one that is, scores 0."""
    require_within(x.m, MAX_FUSED, "labels to fuse")
    longest, bits = max(map(len, x[LISTS]), default=0), (abs(x[OFFSET]) + x.m).bit_length()
    require_within(min(len(x[LISTS]), longest) * bits // 3, js.MAX_DIGITS, "digits in a score")
    work.require_steps(20 * (x.m + sum(map(len, x[LISTS]))), "the fusion")
    scores = exactrank.reciprocal_rank_fusion(x[LISTS], x[OFFSET])
    return sorted_by({a: scores.get(a, Fraction(0)) for a in range(x.m)})


def _by_terms(score: Callable[[list[Fraction], list[int], Input], Fraction], x: Input) -> Solution:
    """`score` gets an id's terms, and the lengths of the lists that lack it."""
    terms = [{a: Fraction(1, x[OFFSET] + i) for i, a in enumerate(ids, 1)} for ids in x[LISTS]]
    own = [
        ([t[a] for t in terms if a in t], [len(t) for t in terms if a not in t]) for a in range(x.m)
    ]
    return sorted_by({a: score(*both, x) for a, both in enumerate(own)})


def _with_absent(place: Callable[[int, Input], int]) -> Callable[..., Fraction]:
    return lambda terms, lacking, x: sum(
        (Fraction(1, x[OFFSET] + place(n, x)) for n in lacking), Fraction(sum(terms))
    )


_ABSENT = "an id that a list lacks scores as if it came"
_NOT_FUSION: dict[str, Callable[[list[Fraction], list[int], Input], Fraction]] = {
    f"{_ABSENT} just after that list": _with_absent(lambda n, x: n + 1),
    f"{_ABSENT} last in that list": _with_absent(lambda n, x: n),
    f"{_ABSENT} after all the ids": _with_absent(lambda n, x: x.m + 1),
    f"{_ABSENT} after the longest list": _with_absent(lambda n, x: max(map(len, x[LISTS])) + 1),
    f"{_ABSENT} at position 0": _with_absent(lambda n, x: 0),
    "it is the mean over the lists that hold the id": lambda t, _, x: Fraction(sum(t), len(t)),
    "it is the mean over all the lists": lambda t, _, x: Fraction(sum(t), len(x[LISTS])),
    "only an id's best position counts": lambda t, _, x: max(t),
    "a later list overwrites the earlier ones": lambda t, _, x: t[-1],
    "only the first list that holds an id counts": lambda t, _, x: t[0],
}
_TWO_LISTS = LISTS(((0, 1), (2, 1))) | OFFSET(60)
_SORTED = by_scores(Vector("score"))
_FUSION = Operation(
    "reciprocal_rank_fusion",
    (LISTS, OFFSET),
    Fused(_SORTED.regrets, _SORTED.key, _SORTED.numbers, _SORTED.returns),
    solve=_fusion,
    scale=lambda x: Fraction(len(x[LISTS]), x[OFFSET] + 1),
    sizes=Sizes(1025, 8193, LADDER, in_vectors=65),
    cases=Cases(
        [("unranked-labels", _TWO_LISTS)],
        _fusions,
        lambda s: (LISTS(two) | OFFSET(s.rng.choice((1, 60))) for two in _every_two(s)),
        _TWO_LISTS,
        [
            ("repeated-label", {"lists": [[0, 1, 0]]}),
            ("no-labels", {"lists": [[]]}),
            ("out-of-range", {"k": -1}),
        ],
        wanted=lambda x: _is_gapless(*x[LISTS]),
        edges=[Edge("k = 0", lambda x, rng, calling: [x | OFFSET(0)], lambda x: x[OFFSET] == 0)],
    ),
    known_bugs=[
        KnownBug(BASE, "the positions count from 0", lambda x: x | OFFSET(x[OFFSET] - 1)),
        KnownBug(BASE, "the positions count from 2", lambda x: x | OFFSET(x[OFFSET] + 1)),
        KnownBug("k ignored", "it is always 60", lambda x: x | OFFSET(60)),
        KnownBug("k ignored", "it adds nothing to a position", lambda x: x | OFFSET(0)),
    ],
)

ON_LISTS = (
    _OVERLAP,
    replace(
        _FUSION,
        rivals=[(w, replace(_FUSION, solve=partial(_by_terms, f))) for w, f in _NOT_FUSION.items()],
    ),
)
