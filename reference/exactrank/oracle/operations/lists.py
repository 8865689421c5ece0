"""The operations on lists of ids, and their cases: rank-biased overlap, and fusion."""

import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain, permutations, product
from typing import TypeAlias

import exactrank
from exactrank import InvalidInputError
from exactrank.errors import require_within
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import Answer, Value
from exactrank.oracle.kinds.bugs import Cause, KnownBug, computes, worst_first
from exactrank.oracle.kinds.calling import Argument, ByLabel, CallingConvention, Notation
from exactrank.oracle.kinds.field import (
    Coverage,
    Field,
    Input,
    Labels,
    LabelsField,
    NumberField,
    Renaming,
    WholeField,
    numbers,
    renamed,
    shorter,
    with_entry,
)
from exactrank.oracle.kinds.numeric import Number, Vector
from exactrank.oracle.kinds.orders import Orders, by_scores
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import Cases, Edge, Flagged, Operation, Sampler, Sizes
from exactrank.oracle.operations.scores import LADDER

Lists: TypeAlias = tuple[Labels, ...]

MAX_FUSED = 50_000
USUAL_K = 60
_NOT_ASKED = "ids that are not integers; an id twice in a list"


class IdsField(LabelsField):
    """Some of the labels, best first."""

    def from_json(self, value: object) -> Labels:
        if min(ids := super().from_json(value), default=0) < 0:
            raise js.refusal(f"each id in {self.what}", "0 or more", min(ids))
        return ids

    def size(self, value: Labels) -> int:
        return max(value, default=-1) + 1

    def coverage(self, values: Sequence[Labels]) -> Coverage:
        return Coverage(f"up to {max(map(len, values)):,} ids in {self.name}", _NOT_ASKED)

    def traits(self, given: Input) -> Iterator[str]:
        if len(given[FIRST]) != len(given[SECOND]):
            yield "lists of different lengths"
        if set(given[FIRST]) != set(given[SECOND]):
            yield "an id that one list lacks"


class ListsField(Field[Lists]):
    """Several such lists, of which some may be empty."""

    schema = js.array_of({"type": "array", "items": js.LABEL})

    def from_json(self, value: object) -> Lists:
        return tuple(map(IdsField(self.name).from_json, js.read_list(value, self.what)))

    def to_json(self, value: Lists, notation: Notation) -> object:
        return list(map(notation.labels, value))

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return Argument(list(map(calling.labels, given[self])), None)

    def size(self, value: Lists) -> int:
        return max(chain(*value), default=-1) + 1

    def restricted(self, value: Lists, kept: Renaming, given: Input) -> Lists:
        return tuple(renamed(ids, kept) for ids in value)

    def shrink(self, value: Lists, m: int) -> Iterator[Lists]:
        yield from shorter(value)
        for i, ids in enumerate(value):
            yield from (with_entry(value, i, fewer) for fewer in shorter(ids))

    def coverage(self, values: Sequence[Lists]) -> Coverage:
        return Coverage(f"up to {max(map(len, values))} lists", _NOT_ASKED)

    def traits(self, given: Input) -> Iterator[str]:
        lengths = set(map(len, given[self]))
        if lengths != {given.m}:
            yield "an id that a list lacks"
        if len(lengths) > 1:
            yield "lists of different lengths" if min(lengths) else "an empty list"

    def known_bugs(self) -> Iterator[KnownBug]:
        yield worst_first(self, lambda lists: tuple(ids[::-1] for ids in lists))


class OffsetField(WholeField):
    """What is added to each position. A function that does not take it is held to the paper's."""

    schema = js.LABEL
    optional = True

    def adapted(self, given: Input, calling: CallingConvention) -> int:
        return given[self] if calling.takes(self.name) else USUAL_K

    def shrink(self, value: int, m: int) -> Iterable[int]:
        return range(1, min(value, 3))


FIRST, SECOND = IdsField("first"), IdsField("second")
LISTS, OFFSET = ListsField("lists"), OffsetField("k")
PERSISTENCE = NumberField("p", simplest=numbers("1/2", "3/4"))


class Fused(Orders):
    """A function may also give the scores as a dict by id, or as pairs (id, score), best first."""

    def from_python(self, result: object, m: int, calling: CallingConvention) -> Answer:
        assert self.numbers is not None
        if isinstance(result, Mapping) or (isinstance(result, ByLabel) and len(result) != m):
            raise InvalidInputError("a dict must score each id of the lists, and no other")
        rows = result if isinstance(result, list) else []
        pairs = [x for x in rows if isinstance(x, list) and len(x) == 2 and type(x[1]) is not int]
        if pairs and pairs == rows and calling.returns == "ranking":
            (order,) = super().from_python([label for label, _ in pairs], m, calling).orders
            by_id = [score for _, score in sorted(pairs)]
            return Answer(self.numbers.from_python(by_id, m, calling).numbers, (order,))
        if isinstance(result, ByLabel) and calling.returns == "ranking":
            return self.numbers.from_python(result, m, calling)
        return super().from_python(result, m, calling)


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


def _overlap(x: Input) -> Value:
    n, p = max(len(x[FIRST]), len(x[SECOND])), x[PERSISTENCE]
    digits = n * (p.denominator.bit_length() + 2) * 3 // 10
    require_within(digits, js.MAX_DIGITS, "digits in the overlap")
    return exactrank.rank_biased_overlap(x[FIRST], x[SECOND], p)


Agreement: TypeAlias = Callable[[list[int], int, int], float]
"""From the overlap at each depth, the length of the shorter list, and a depth."""


def _agreement(x: list[int], s: int, d: int) -> float:
    return x[d] / d + x[s] * max(0, d - s) / (s * d)


def _as_if_even(x: list[int], s: int, d: int) -> float:
    return x[d] / d


def _counted_twice(x: list[int], s: int, d: int) -> float:
    return _agreement(x, s, d) + 2 * x[d] / (d + min(s, d)) - x[d] / d


def _nothing(x: list[int], s: int, d: int) -> float:
    return 0


def _by_agreement(meaning: str, agreement: Agreement, beyond: Agreement | None = None) -> KnownBug:
    """The bug of this agreement at each depth, and if it differs, of that past both lists."""

    def solve(given: Input) -> float:
        first, second, p = given[FIRST], given[SECOND], float(given[PERSISTENCE])
        s, n = sorted((len(first), len(second)))
        x = [len(set(first[:d]) & set(second[:d])) for d in range(n + 1)]
        seen = sum((1 - p) * p ** (d - 1) * agreement(x, s, d) for d in range(1, n + 1))
        return seen + p**n * (beyond or agreement)(x, s, n)

    return computes(meaning, solve, "wrong extrapolation")


_OVERLAP_BUGS = [
    _by_agreement("the longer is cut to the shorter", lambda x, s, d: x[min(s, d)] / min(s, d)),
    _by_agreement("past its end, the shorter list is taken to agree in nothing", _as_if_even),
    _by_agreement(
        "past its end, the overlap is over the shorter list's length",
        lambda x, s, d: x[d] / min(s, d),
    ),
    _by_agreement(
        "what is unseen of the shorter list counts twice, so a result can pass 1",
        _counted_twice,
        _agreement,
    ),
    _by_agreement("the last term is that for even lists", _agreement, _as_if_even),
    _by_agreement("the sum is that for even lists", _as_if_even, _agreement),
    _by_agreement("the sum just stops, so equal lists get less than 1", _agreement, _nothing),
    _by_agreement("there is none, so equal lists get less than 1", _as_if_even, _nothing),
    _by_agreement(
        "there is none, and the sum stops with the shorter list",
        lambda x, s, d: x[d] / d if d <= s else 0,
        _nothing,
    ),
]


def _fusion(x: Input) -> Value:
    """An id that is in no list, and is less than one that is, scores 0."""
    require_within(x.m, MAX_FUSED, "labels to fuse")
    longest, bits = max(map(len, x[LISTS]), default=0), (abs(x[OFFSET]) + x.m).bit_length()
    require_within(min(len(x[LISTS]), longest) * bits // 3, js.MAX_DIGITS, "digits in a score")
    work.require_steps(20 * (x.m + sum(map(len, x[LISTS]))), "the fusion")
    scores = exactrank.reciprocal_rank_fusion(x[LISTS], x[OFFSET])
    return {a: scores.get(a, Fraction(0)) for a in range(x.m)}


def _terms(x: Input) -> list[dict[int, Fraction]]:
    """What each list gives to each of its ids."""
    return [{a: Fraction(1, x[OFFSET] + i) for i, a in enumerate(ids, 1)} for ids in x[LISTS]]


def _absent_at(where: str, position: Callable[[int, Input], int]) -> KnownBug:
    """The bug of scoring an id that a list of length n lacks as if it came at `position(n, x)`."""

    def solve(x: Input) -> Value:
        scores = dict.fromkeys(range(x.m), Fraction(0))
        for terms, a in product(_terms(x), scores):
            scores[a] += terms.get(a) or Fraction(1, x[OFFSET] + position(len(terms), x))
        return scores

    return computes(f"an id that a list lacks scores as if it came {where}", solve)


def _combined(meaning: str, score: Callable[[list[Fraction], Input], Fraction]) -> KnownBug:
    """The bug of making this score of an id's terms."""

    def solve(x: Input) -> Value:
        lists = _terms(x)
        return {a: score([terms[a] for terms in lists if a in terms], x) for a in range(x.m)}

    return computes(meaning, solve)


_FUSION_BUGS = [
    KnownBug(Cause.BASE, "the positions count from 0", lambda x: OFFSET(x[OFFSET] - 1)),
    KnownBug(Cause.BASE, "the positions count from 2", lambda x: OFFSET(x[OFFSET] + 1)),
    KnownBug("k ignored", "it is always 60", lambda x: OFFSET(USUAL_K)),
    KnownBug("k ignored", "it adds nothing to a position", lambda x: OFFSET(0)),
    _absent_at("just after that list", lambda n, x: n + 1),
    _absent_at("last in that list", lambda n, x: n),
    _absent_at("after all the ids", lambda n, x: x.m + 1),
    _absent_at("after the longest list", lambda n, x: max(map(len, x[LISTS])) + 1),
    _absent_at("at position 0", lambda n, x: 0),
    _combined("it is the mean over the lists that hold the id", lambda t, x: statistics.mean(t)),
    _combined("it is the mean over all the lists", lambda t, x: Fraction(sum(t), len(x[LISTS]))),
    _combined("only an id's best position counts", lambda t, x: max(t)),
    _combined("a later list overwrites the earlier ones", lambda t, x: t[-1]),
    _combined("only the first list that holds an id counts", lambda t, x: t[0]),
]

_PREFIX = FIRST((0, 1, 2, 3)) | SECOND((0,)) | PERSISTENCE(Fraction(1, 2))
_ONE_EMPTY = Edge(
    "an empty list",
    lambda x, rng, calling: [x | FIRST(()), x | SECOND(())],
    lambda x: bool(x[FIRST]) != bool(x[SECOND]),
    undefined=(0,),
)
_OVERLAPS = Cases(
    _overlaps,
    lambda s: (_overlapping(s, two) for two in _every_two(s)),
    _PREFIX,
    invalid=[
        ("repeated-label", {"second": [1, 1]}),
        ("undefined", {"first": []}),
        ("out-of-range", {"p": Fraction(0)}),
        ("out-of-range", {"p": Fraction(1)}),
    ],
    fixed=[("unranked-labels", _PREFIX)],
    precondition=lambda x: bool(x[FIRST] and x[SECOND]) and _is_gapless(x[FIRST], x[SECOND]),
    edges=[_ONE_EMPTY],
)
_TWO_LISTS = LISTS(((0, 1), (2, 1))) | OFFSET(60)
_FUSIONS = Cases(
    _fusions,
    lambda s: (LISTS(two) | OFFSET(s.rng.choice((1, 60))) for two in _every_two(s)),
    _TWO_LISTS,
    invalid=[
        ("repeated-label", {"lists": [[0, 1, 0]]}),
        ("no-labels", {"lists": [[]]}),
        ("out-of-range", {"k": -1}),
    ],
    fixed=[("unranked-labels", _TWO_LISTS)],
    precondition=lambda x: _is_gapless(*x[LISTS]),
    edges=[Edge("k = 0", lambda x, rng, calling: [x | OFFSET(0)], lambda x: x[OFFSET] == 0)],
)

ON_LISTS = (
    Operation(
        "rank_biased_overlap",
        (FIRST, SECOND, PERSISTENCE),
        Number(),
        _overlap,
        Sizes(513, 513, LADDER, in_vectors=65),
        _OVERLAPS,
        _OVERLAP_BUGS,
    ),
    Operation(
        "reciprocal_rank_fusion",
        (LISTS, OFFSET),
        by_scores(Vector("score"), Fused),
        _fusion,
        Sizes(1025, 8193, LADDER, in_vectors=65),
        _FUSIONS,
        _FUSION_BUGS,
        scale=lambda x: Fraction(len(x[LISTS]), x[OFFSET] + 1),
    ),
)
