"""The measures with several targets, of scores or of a retrieved list of ids, and their cases."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import permutations, product
from typing import TypeAlias

import exactrank
from exactrank import InvalidInputError
from exactrank.checks import MAX_EXPONENTIAL_GRADE, PositionTies, Ties
from exactrank.oracle.kinds.answer import Question, Solution, any_of, shown, solution_of
from exactrank.oracle.kinds.bugs import Cause, KnownBug, Narrowing, computes, gives, overflows
from exactrank.oracle.kinds.calling import CallingConvention
from exactrank.oracle.kinds.field import Input, Numbers, SomeField, numbers
from exactrank.oracle.kinds.numeric import Number, Real
from exactrank.oracle.kinds.scores import (
    DEPTH,
    DIVISOR,
    GAIN,
    LIST_DEPTH,
    NO_RELEVANT,
    RELEVANCE,
    RETRIEVED,
    SCORES,
    TIES,
    Grades,
    distinct,
    relevant_labels,
)
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import (
    Case,
    Cases,
    Edge,
    Flagged,
    Operation,
    Sampler,
    Sizes,
)
from exactrank.oracle.operations.scores import (
    ALL_SCORES_UP_TO,
    INFINITE,
    LADDER,
    drawn_scores,
    patterns,
    sortable,
    whole_scores,
)
from exactrank.scalar import Exact

# Where 2^grade passes 31, 32, 53, 63 and 64 bits, and then the range of float32.
_HIGH_GRADES = {
    "exact": (31, 32, 54, 63, 64, 70),
    "float32": (31, 32, 54, 63, 64, 100),
    "float64": (31, 32, 54, 63, 64, 200),
}


def _grades(s: Sampler, share: float, grades: Sequence[int]) -> Grades:
    """About this share of the labels, and at least one, have one of the grades."""
    relevant = set(s.order()[: max(1, round(share * s.m))])
    return tuple(s.rng.choice(grades) if label in relevant else 0 for label in range(s.m))


def _queries(s: Sampler) -> Iterator[Flagged]:
    m, choice = s.m, s.rng.choice

    def query(scores: Numbers, grades: Grades, k: int = 0) -> Input:
        return SCORES(scores) | RELEVANCE(grades) | DEPTH(k or s.rng.randint(1, m))

    drawn = list(drawn_scores(s))
    yield "ties", query(drawn[0][1], _grades(s, 0.5, (1, 2, 3)), m)
    if m > 8193 and not s.thorough:
        return
    for flag, scores in drawn:
        yield flag, query(scores, _grades(s, choice((0, 0.3, 0.6)), choice(((1,), (1, 2, 3)))))
    untied = drawn[1][1]
    last = tuple(int(score == 0) for score in untied)
    yield from (("off-by-one", query(untied, last, k)) for k in (m, m - 1) if k)
    if m <= 257:
        yield "ties", query(whole_scores([0] * m), _grades(s, choice((0, 0.5)), (1,)))
        yield "cutoff", query(untied, _grades(s, 0.8, (1, 2)), (m + 2) // 3)
        yield "cutoff", query(choice(drawn)[1], _grades(s, 1, (1, 2, 3)))
    if m <= ALL_SCORES_UP_TO:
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
                yield SCORES(whole_scores(levels)) | RELEVANCE(grades) | DEPTH(k)


def _none_relevant(x: Input, rng: random.Random, calling: CallingConvention) -> Iterator[Input]:
    if not calling.takes("target"):
        yield x | RELEVANCE((0,) * x.m)
        if RETRIEVED in x:
            yield x | RELEVANCE((0,) * x.m) | RETRIEVED(())


_NO_RELEVANT = Edge(
    NO_RELEVANT, _none_relevant, lambda x: not any(x[RELEVANCE]), undefined=(0, 1), in_batches=True
)
_ALL_RELEVANT = replace(
    _NO_RELEVANT,
    name="every label relevant",
    generate=lambda x, rng, calling: [x | RELEVANCE(tuple(max(1, r) for r in x[RELEVANCE]))],
    holds=lambda x: all(x[RELEVANCE]),
)
_QUERIES = Cases(
    _queries,
    _every_query,
    SCORES(numbers(2, 1, 1)) | RELEVANCE((1, 0, 2)) | DEPTH(2),
    invalid=[
        ("different-labels", {"relevance": [1, 0]}),
        ("out-of-range", {"relevance": [1, -1, 0]}),
        ("out-of-range", {"k": 0}),
        ("out-of-range", {"k": 4}),
        ("undefined", {"relevance": [0, 0, 0]}),
    ],
    fixed=[
        ("ties", SCORES(numbers(1, 1, 1)) | RELEVANCE((0, 1, 0)) | DEPTH(3)),  # the mean place is 2
        ("cutoff", SCORES(numbers(4, 3, 2, 1)) | RELEVANCE((1, 0, 1, 0)) | DEPTH(3)),  # AP is 5/6
        ("cutoff", SCORES(numbers(4, 3, 2, 1)) | RELEVANCE((0, 1, 1, 1)) | DEPTH(2)),  # 3 divisors
    ],
    precondition=_is_a_query,
    edges=[INFINITE, _NO_RELEVANT],
)
_MIXED_QUERIES = replace(
    _QUERIES,
    invalid=[*_QUERIES.invalid, ("undefined", {"relevance": [1, 2, 1]})],
    precondition=lambda x: any(x[RELEVANCE]) and not all(x[RELEVANCE]),
    edges=[*_QUERIES.edges, _ALL_RELEVANT],
)


def _lists(s: Sampler) -> Iterator[Flagged]:
    """The queries with scores, whole and cut to lengths around k. Some k are past m."""
    for flags, query, *_ in _queries(s):
        order = sorted(s.order(), key=query[SCORES].__getitem__, reverse=True)
        k, cut = query[DEPTH], s.rng.randint(1, s.m)
        others = [label for label in order if not query[RELEVANCE][label]]
        lists = [(order, k), (order[:cut], s.rng.choice((cut, cut + 1, s.m, 2 * s.m, 10)))]
        lists += [(order[:cut], s.rng.randint(1, cut)), (others, k)] if s.m <= 33 else []
        for ids, depth in lists[: 4 if s.m <= 12 else 2]:
            if ids:
                yield flags, query | RETRIEVED(tuple(ids)) | LIST_DEPTH(depth)


def _every_list(s: Sampler) -> Iterator[Input]:
    """Every list with every set of relevant ids; up to m = 3, with every k."""
    m = s.m
    for length in range(1, m + 1) if m <= 4 else ():
        for ids, relevant in product(permutations(range(m), length), product((0, 1), repeat=m)):
            for k in range(1, m + 2) if m <= 3 else [s.rng.randint(1, m + 1)]:
                grades = tuple(r * s.rng.choice((1, 1, 2, 3)) for r in relevant)
                yield RETRIEVED(ids) | RELEVANCE(grades) | LIST_DEPTH(k)


def _with_repeats(x: Input, rng: random.Random, calling: CallingConvention) -> Iterator[Input]:
    ids = x[RETRIEVED]
    for label in (ids[0], rng.choice(ids), max(ids, key=x[RELEVANCE].__getitem__)):
        at = rng.choice((ids.index(label), rng.randint(0, len(ids)), len(ids)))
        repeated = x | RETRIEVED((*ids[:at], label, *ids[at:]))
        yield from (repeated, repeated | LIST_DEPTH(len(ids) + 1))


def _either_reading(operation: Operation, x: Input) -> Solution:
    removed = x | RETRIEVED(tuple(dict.fromkeys(x[RETRIEVED])))
    both = [Case(operation, given).solution for given in (removed, x)]
    without, holding = (shown(solution.numbers[0]) for solution in both)
    return any_of(both, f"{without} without the repeat, or {holding} if it earns nothing")


def _has_a_repeat(x: Input) -> bool:
    return len(set(x[RETRIEVED])) < len(x[RETRIEVED])


_REPEAT = Edge("an id twice", _with_repeats, _has_a_repeat, solve=_either_reading)
_EMPTY = Edge(
    "an empty list",
    lambda x, rng, calling: [x | RETRIEVED(())],
    lambda x: not x[RETRIEVED],
    in_batches=True,
)
_LISTS = replace(
    _QUERIES, drawn=_lists, exhaustive=_every_list, fixed=(), edges=[_NO_RELEVANT, _EMPTY, _REPEAT]
)


def _on_lists(operation: Operation, arguments: Set[str]) -> Operation:
    """The measure of a list. A function that does not take k counts the whole list."""
    depth = [LIST_DEPTH] if LIST_DEPTH.name in arguments else []
    choices = [choice for choice in operation.choices if choice is not TIES]
    # Without k, some code cuts the best order at the list's length, and some does not.
    open_ended = not depth and (bool(operation.normalises) or DIVISOR in choices)

    def precondition(x: Input) -> bool:
        short = 0 < len(set(x[RETRIEVED])) < len(relevant_labels(x))
        unclear = open_ended and short and (DIVISOR not in x or x[DIVISOR] == "capped")
        return _is_a_query(x) and not unclear

    caveat = "without k, lists shorter than the relevant ids have no one answer, and were not asked"
    return replace(
        operation,
        fields=(RETRIEVED, RELEVANCE, *depth, *choices),
        solve=lambda x: operation.solve(_as_scores(x)),
        cases=replace(_LISTS, precondition=precondition),
        variant=None,
        caveat=caveat if open_ended and DIVISOR not in choices else "",
    )


def _as_scores(x: Input) -> Input:
    """The list, irrelevant labels up to k, and then the relevant ones that are not in it.

    An id that comes again holds its place, and earns nothing.
    """
    left, k = dict(enumerate(x[RELEVANCE])), _depth_of(x)
    grades = [left.pop(label, 0) for label in x[RETRIEVED]]
    grades += [0] * (k - len(grades)) + [grade for grade in left.values() if grade]
    scores = SCORES(whole_scores(range(len(grades), 0, -1)))
    return x | scores | RELEVANCE(tuple(grades)) | DEPTH(k) | TIES("index")


_EACH_ORDER_UP_TO = 5
"""Among more labels, the tie rule "any" allows all values from the worst order's to the best's."""
_SIZES = Sizes(8193, 92683, LADDER)
# Beyond these, exact answers have more digits than a reply may, or take long to find.
_SIZES_OF_LONG_SUMS = Sizes(1025, 1025, LADDER)


def _require_little_work(name: str, x: Input, ties: Ties) -> None:
    k = min(abs(_depth_of(x)), x.m)
    if name in ("hit", "reciprocal_rank", "average_precision"):
        # The mean over a tie of n labels adds n numbers of n bits; a sum to k has k digits.
        tie = max(Counter(sortable(x)).values(), default=0) if ties == "average" else 1
        work.require_steps(tie**2 / 100 + k**2 / 5000, "the mean over the ties")
    if GAIN in x:  # each place takes a logarithm, to as many digits as the highest gain has
        top = abs(max(x[RELEVANCE], default=0))
        bits = top.bit_length() if x[GAIN] == "linear" else min(top, MAX_EXPONENTIAL_GRADE)
        work.require_steps(k * (100 + bits**2 / 100), "the logarithms")


def _measured(name: str, x: Input, ties: Ties) -> Solution:
    """The library's measure of this name."""
    scores, depth = sortable(x), [x[DEPTH]] if DEPTH in x else []
    _require_little_work(name, x, ties)
    conventions = {choice.name: x[choice] for choice in x if choice in (GAIN, DIVISOR)}
    measure = getattr(exactrank, name)
    return solution_of(measure(scores, x[RELEVANCE], *depth, ties=ties, **conventions))


def _solve(name: str, x: Input) -> Solution:
    """The measure under a tie rule of the library, or under one that only a check knows."""
    if (ties := x[TIES]) == "reverse_index":
        return _measured(name, x.restricted(range(x.m)[::-1]), "index")
    if ties != "any":
        return _measured(name, x, ties)
    if x.m <= _EACH_ORDER_UP_TO:
        each = (ranking.order for ranking in exactrank.sort_scores(x[SCORES]))
        orders = {tuple(x[RELEVANCE][a] for a in order): order for order in each}
        return any_of([_measured(name, x.restricted(y), "index") for y in orders.values()])
    if DIVISOR in x and x[DIVISOR] == "retrieved" and _is_cut_in_a_tie(x):
        # One more relevant label within k can lower this mean.
        return Solution((Fraction(0),), upper=Fraction(1))
    return replace(any_of([_measured(name, x, "best"), _measured(name, x, "worst")]), among=())


def _is_cut_in_a_tie(x: Input) -> bool:
    falling, k = sorted(x[SCORES], reverse=True), x[DEPTH]
    return k < x.m and falling[k - 1] == falling[k]


def _all_gains(x: Input) -> int:
    return sum(x[RELEVANCE]) if x[GAIN] == "linear" else sum((1 << r) - 1 for r in x[RELEVANCE])


Discount: TypeAlias = Callable[[int], float]


def _log(position: int) -> float:
    return math.log2(position + 1)


def _dcg(hits: Iterable[tuple[int, int]], exponential: bool, discount: Discount = _log) -> float:
    return sum((2.0**grade - 1 if exponential else grade) / discount(p) for p, grade in hits)


def _depth_of(x: Input) -> int:
    """How many places count."""
    if RETRIEVED in x:
        return x[LIST_DEPTH] if LIST_DEPTH in x else max(1, len(x[RETRIEVED]))
    return x[DEPTH] if DEPTH in x else len(x[SCORES])


class _Query:
    """The grades of what is `listed`, best first; those of the `relevant` labels; and `k`.

    `hits` has the position and the grade of each relevant label within k, and `found` the
    positions. If `optimistic`, a tie stands at its first position. Otherwise the code's tie rule
    may be any, so a query with a tie is no evidence.
    """

    def __init__(self, x: Input, optimistic: bool) -> None:
        order = x[RETRIEVED] if RETRIEVED in x else exactrank.sort_scores(x[SCORES]).first().order
        positions: Sequence[int] = range(1, len(order) + 1)
        if optimistic and SCORES in x:
            positions = sorted(map(int, exactrank.score_positions(x[SCORES], ties="min")))
        elif optimistic or (SCORES in x and distinct(x[SCORES]) < x.m):
            raise InvalidInputError("the formula does not apply")
        self.k, self.exponential = _depth_of(x), GAIN in x and x[GAIN] == "exponential"
        self.listed = [x[RELEVANCE][label] for label in order]
        self.relevant = sorted(filter(None, x[RELEVANCE]), reverse=True)
        placed = zip(positions, self.listed, strict=True)
        self.hits = [(p, grade) for p, grade in placed if grade and p <= self.k]
        self.found = [position for position, _ in self.hits]
        self.precisions = sum(i / position for i, position in enumerate(self.found, start=1))

    def dcg(self, discount: Discount = _log) -> float:
        return _dcg(self.hits, self.exponential, discount)

    def ideal(self, grades: Sequence[int], discount: Discount = _log) -> float:
        """The DCG of the best order of these grades, or 1 if that is 0."""
        best = sorted(grades, reverse=True)[: self.k]
        return _dcg(enumerate(best, start=1), self.exponential, discount) or 1


def _bug(name: str, meaning: str, formula: Callable[[_Query], float]) -> KnownBug:
    return computes(meaning, lambda x: formula(_Query(x, name == Cause.OPTIMISTIC)), name)


_divisor, _sum = partial(_bug, "wrong divisor"), partial(_bug, "wrong sum")
_ideal, _discount = partial(_bug, "wrong ideal"), partial(_bug, "wrong discount")
_optimistic = partial(_bug, Cause.OPTIMISTIC, TIES.effects["best"])

_LENGTH = "it divides by the length of the list"
_DISCOUNTS: dict[str, Discount] = {
    "it is off by one: log2(position + 2), not + 1": lambda i: math.log2(i + 2),
    "it is off by one: log2(position), so the first two are alike": lambda i: math.log2(max(2, i)),
    "it is the position, not its logarithm": float,
    "the logarithm is natural, not to base 2": lambda i: math.log(i + 1),
}
_GRADES_LOST = KnownBug(
    "grades lost",
    "every relevant label gains 1",
    lambda x: RELEVANCE(tuple(min(1, r) for r in x[RELEVANCE])),
    options=(("max_grade", 1),),
)


def _ndcg_discount_bugs() -> Iterator[KnownBug]:
    def ndcg(own: Discount, in_ideal: Discount, q: _Query) -> float:
        return q.dcg(own) / q.ideal(q.relevant, in_ideal)

    for meaning, discount in _DISCOUNTS.items():
        yield _discount(meaning, partial(ndcg, discount, discount))
        yield _discount(f"{meaning}, but right in the ideal", partial(ndcg, discount, _log))


def _pair_bugs(as_auc: bool) -> Iterator[KnownBug]:
    """The bugs of the AUC, or of 1 less it, by the sum of the relevant labels' rising ranks."""

    def by_ranks(ties: PositionTies, x: Input) -> Fraction:
        ranks = exactrank.score_positions([-score for score in x[SCORES]], ties=ties)
        own = [ranks[label] for label in relevant_labels(x)]
        auc = (sum(own) - math.comb(len(own) + 1, 2)) / Fraction(len(own) * (x.m - len(own)))
        return auc if as_auc else 1 - auc

    def narrowed(parts: str, flip: bool, narrow: Narrowing, right: Fraction, q: Question) -> Exact:
        def maybe(part: str, value: Exact) -> Exact:
            return narrow(int(value)) + value % 1 if part in parts else value

        others = q.input[RELEVANCE].count(0)
        n = q.m - others if flip != as_auc else others  # the side whose ranks are added
        pairs, least = others * (q.m - others), n * (n + 1)
        ranks = maybe("ranks", (1 - right if flip else right) * pairs + least // 2)
        count = maybe("count", ranks - Fraction(maybe("least", least), 2))
        share = Fraction(count, maybe("pairs", pairs))
        return 1 - share if flip else share

    places: dict[PositionTies, str] = {"min": "least", "max": "greatest", "dense": "dense"}
    for ties, place in places.items():
        meaning = f"tied scores get their {place} rank, so a tied pair does not count as a half"
        yield computes(meaning, partial(by_ranks, ties), "ties missed")
    parts = ("pairs", "count", "ranks", "least", "pairs count", "pairs least", "pairs least ranks")
    yield from overflows(*(partial(narrowed, *some) for some in product(parts, (False, True))))


def _auc_under(meaning: str, *rules: Ties) -> KnownBug:
    """The bug of giving any area from the least to the greatest of these tie rules."""

    def solve(x: Input) -> Solution:
        areas = [1 - exactrank.misordered_pairs(*x.values, ties=ties) for ties in rules]
        return Solution((min(areas),), upper=max(areas))

    return computes(meaning, solve, "ties missed")


# fmt: off
_KNOWN_BUGS: dict[str, list[KnownBug]] = {
    "hit": [_sum("it counts the relevant labels among the first k", lambda q: len(q.found))],
    "precision": [
        _divisor(f"{_LENGTH} where that is less than k",
                 lambda q: len(q.found) / min(q.k, len(q.listed))),
        _divisor(f"{_LENGTH}, not by k", lambda q: len(q.found) / len(q.listed)),
        _divisor("it divides by the relevant labels where they are fewer than k",
                 lambda q: len(q.found) / min(q.k, len(q.relevant))),
        _sum("it adds up the grades", lambda q: sum(q.listed[: q.k]) / q.k),
        _optimistic(lambda q: len(q.found) / q.k),
    ],
    "recall": [
        _divisor("it divides by at most k", lambda q: len(q.found) / min(q.k, len(q.relevant))),
        _divisor("it divides by the relevant ids in the list, not by all",
                 lambda q: len(q.found) / sum(map(bool, q.listed))),
        _divisor("it divides by the sum of the grades", lambda q: len(q.found) / sum(q.relevant)),
        _sum("it adds up the grades", lambda q: sum(q.listed[: q.k]) / sum(q.relevant)),
        _optimistic(lambda q: len(q.found) / len(q.relevant)),
    ],
    "reciprocal_rank": [
        _sum("it adds 1/position for every relevant label, not just the first",
             lambda q: sum(1 / p for p in q.found)),
        _sum("it is the mean of 1/position over the relevant labels that are found",
             lambda q: sum(1 / p for p in q.found) / max(1, len(q.found))),
        _sum("it is the mean of 1/position over all the relevant labels",
             lambda q: sum(1 / p for p in q.found) / len(q.relevant)),
        _sum("it takes the last relevant label, not the first",
             lambda q: 1 / max(q.found, default=math.inf)),
        _bug(Cause.BASE, "the position is counted one too high",
             lambda q: 1 / (1 + min(q.found, default=math.inf))),
    ],
    "average_precision": [
        _divisor("it divides by k", lambda q: q.precisions / q.k),
        _divisor(_LENGTH, lambda q: q.precisions / min(q.k, len(q.listed))),
        _divisor("it divides by the relevant ids in the whole list",
                 lambda q: q.precisions / sum(map(bool, q.listed))),
        _divisor("it divides by at most the length of the list",
                 lambda q: q.precisions / min(q.k, len(q.listed), len(q.relevant))),
        _sum("it adds 1/position, not the precision there",
             lambda q: sum(1 / p for p in q.found) / len(q.relevant)),
    ],
    "dcg": [
        *(_discount(meaning, partial(_Query.dcg, discount=f)) for meaning, f in _DISCOUNTS.items()),
        _GRADES_LOST,
        _optimistic(_Query.dcg),
    ],
    "ndcg": [
        _ideal("it is made from the first k alone, not from all the relevant labels",
               lambda q: q.dcg() / q.ideal(q.listed[: q.k])),
        _ideal("it is made from the retrieved ids, not from all the relevant ones",
               lambda q: q.dcg() / q.ideal(q.listed)),
        _ideal("it is cut at the length of the list, not at k",
               lambda q: q.dcg() / q.ideal(q.relevant[: len(q.listed)])),
        _ideal("it is not cut at k",
               lambda q: q.dcg() / _dcg(enumerate(q.relevant, 1), q.exponential)),
        _ideal("it has k relevant labels, however many there are",
               lambda q: q.dcg() / q.ideal(q.relevant[:1] * q.k)),
        _ideal("it has the other gain",
               lambda q: q.dcg() / _dcg(enumerate(q.relevant[: q.k], 1), not q.exponential)),
        *_ndcg_discount_bugs(),
        _GRADES_LOST,
        _optimistic(lambda q: q.dcg() / q.ideal(q.relevant)),
    ],
    "coverage": [
        gives(Cause.BASE, "the position counts from 0", lambda right, q: right - 1),
        _optimistic(lambda q: max(q.found)),
    ],
    "misordered_pairs": list(_pair_bugs(as_auc=False)),
    "auc": [
        _auc_under("a tied pair counts as right, not a half", "best"),
        _auc_under("a tied pair counts as wrong, not a half", "worst"),
        _auc_under("the lower label wins a tie", "index"),
        gives("folded", "an area under 1/2 is turned round", lambda area, q: max(area, 1 - area)),
        *_pair_bugs(as_auc=True),
        _auc_under("ties are broken, so a tied pair does not count as a half", "worst", "best"),
    ],
}
# fmt: on


def _measure(name: str, sizes: Sizes, *fields: SomeField) -> Operation:
    return Operation(
        name,
        (SCORES, RELEVANCE, *fields, TIES),
        Real() if GAIN in fields else Number(),
        partial(_solve, name),
        sizes,
        _QUERIES,
        _KNOWN_BUGS[name],
        variant=(RETRIEVED.name, _on_lists) if DEPTH in fields else None,
    )


_SIZES_OF_PAIRS = replace(_SIZES, least=2, quick=92683)  # where the pairs can pass 31 bits

RETRIEVAL = (
    _measure("hit", _SIZES, DEPTH),
    _measure("precision", _SIZES, DEPTH),
    _measure("recall", _SIZES, DEPTH),
    _measure("reciprocal_rank", _SIZES_OF_LONG_SUMS, DEPTH),
    _measure("average_precision", _SIZES_OF_LONG_SUMS, DEPTH, DIVISOR),
    replace(_measure("dcg", _SIZES_OF_LONG_SUMS, DEPTH, GAIN), scale=_all_gains),
    replace(_measure("ndcg", _SIZES_OF_LONG_SUMS, DEPTH, GAIN), normalises="dcg"),
    replace(_measure("coverage", _SIZES), scale=lambda x: x.m),
    replace(_measure("misordered_pairs", _SIZES_OF_PAIRS), cases=_MIXED_QUERIES),
    replace(
        _measure("auc", _SIZES_OF_PAIRS),
        fields=(SCORES, RELEVANCE),
        solve=lambda x: exactrank.auc(sortable(x), x[RELEVANCE]),
        cases=_MIXED_QUERIES,
    ),
)
