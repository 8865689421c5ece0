"""The losses with several targets, as retrieval uses them, and their cases."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Protocol, TypeAlias, cast

import exactrank
from exactrank import Irrational
from exactrank.checks import MAX_EXPONENTIAL_GRADE, Divisor, Gain, Ties
from exactrank.oracle.kinds.answer import Solution
from exactrank.oracle.kinds.calling import CallingConvention
from exactrank.oracle.kinds.field import Input, SomeField
from exactrank.oracle.kinds.numeric import Number, Real
from exactrank.oracle.kinds.scores import (
    DEPTH,
    DIVISOR,
    GAIN,
    NO_RELEVANT,
    RELEVANCE,
    RETRIEVED,
    SCORES,
    TIES,
    Grades,
)
from exactrank.oracle.kinds.targets import Numbers
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import (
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
from exactrank.oracle.operations.retrieval_bugs import BUGS, pair_bugs
from exactrank.oracle.operations.retrieved import on_lists
from exactrank.oracle.operations.scores import (
    ALL_KINDS_UP_TO,
    INFINITE,
    LADDER,
    drawn_scores,
    numbers,
    patterns,
    sortable,
    whole_scores,
)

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
                yield SCORES(whole_scores(levels)) | RELEVANCE(grades) | DEPTH(k)


_EXAMPLE = SCORES(numbers(2, 1, 1)) | RELEVANCE((1, 0, 2)) | DEPTH(2)
_INVALID: tuple[FlaggedJson, ...] = (
    ("different-labels", {"relevance": [1, 0]}),
    ("out-of-range", {"relevance": [1, -1, 0]}),
    ("out-of-range", {"k": 0}),
    ("out-of-range", {"k": 4}),
    ("undefined", {"relevance": [0, 0, 0]}),
)


def _none_relevant(x: Input, rng: random.Random, calling: CallingConvention) -> Iterator[Input]:
    if not calling.takes("target"):
        yield x | RELEVANCE((0,) * x.m)
        if RETRIEVED in x:
            yield x | RELEVANCE((0,) * x.m) | RETRIEVED(())


_NO_RELEVANT = Edge(
    NO_RELEVANT, _none_relevant, lambda x: not any(x[RELEVANCE]), Undefined(0, 1), in_batches=True
)
_ALL_RELEVANT = Edge(
    "every label relevant",
    lambda x, rng, calling: [x | RELEVANCE(tuple(max(1, r) for r in x[RELEVANCE]))],
    lambda x: all(x[RELEVANCE]),
    Undefined(0, 1),
    in_batches=True,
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
    edges=[INFINITE, _NO_RELEVANT],
)


Measure: TypeAlias = Callable[[Input, Ties], Fraction | Irrational]

_EACH_ORDER_UP_TO = 5
"""Among more labels, the tie rule "any" allows all values from the worst order's to the best's."""
_SIZES = Sizes(8193, 92683, LADDER)
# Beyond these, exact answers have more digits than a reply may, or take long to find.
_SIZES_OF_LONG_SUMS = Sizes(1025, 1025, LADDER)


class _AtDepth(Protocol):
    def __call__(
        self, scores: Numbers, relevance: Grades, k: int, /, *, ties: Ties
    ) -> Fraction | Irrational: ...


def _solve(measure: Measure, x: Input) -> Solution:
    """The measure under a rule of the protocol, or under one that only a check knows."""
    sortable(x)
    if x[TIES] == "reverse_index":
        return number(measure(x.restricted(range(x.m)[::-1]), "index"))
    if x[TIES] != "any":
        return number(measure(x, cast(Ties, x[TIES])))
    if x.m <= _EACH_ORDER_UP_TO:
        orders = {
            tuple(x[RELEVANCE][a] for a in y.order): y for y in exactrank.sort_scores(x[SCORES])
        }
        ends = [number(measure(x.restricted(y.order), "index")) for y in orders.values()]
    elif DIVISOR in x and x[DIVISOR] == "retrieved" and _is_cut_in_a_tie(x):
        ends = [number(0), number(1)]  # one more relevant label within k can lower this mean
    else:
        ends = [number(measure(x, "best")), number(measure(x, "worst"))]
    values = tuple(end.numbers[0] for end in ends)
    upper = max(end.upper or end.numbers[0] for end in ends)
    among = values if x.m <= _EACH_ORDER_UP_TO else ()
    return Solution((min(values),), upper=upper if upper > min(values) else None, among=among)


def _is_cut_in_a_tie(x: Input) -> bool:
    falling, k = sorted(x[SCORES], reverse=True), x[DEPTH]
    return k < x.m and falling[k - 1] == falling[k]


def _at_depth(measure: _AtDepth, x: Input, ties: Ties) -> Fraction | Irrational:
    return measure(x[SCORES], x[RELEVANCE], x[DEPTH], ties=ties)


def _with_binomials(measure: _AtDepth, x: Input, ties: Ties) -> Fraction | Irrational:
    """The mean over a tie of n labels adds n numbers of n bits; a sum to k has k digits."""
    tie = max(Counter(x[SCORES]).values(), default=0) if ties == "average" else 1
    work.require_steps(tie**2 / 100 + min(abs(x[DEPTH]), x.m) ** 2 / 5000, "the mean over the ties")
    return _at_depth(measure, x, ties)


def _average_precision(x: Input, ties: Ties) -> Fraction | Irrational:
    measure = partial(exactrank.average_precision, divisor=cast(Divisor, x[DIVISOR]))
    return _with_binomials(measure, x, ties)


def _discounted(normalised: bool, x: Input, ties: Ties) -> Fraction | Irrational:
    """Each place takes a logarithm, to as many digits as the highest gain has."""
    highest = max(x[RELEVANCE], default=0)
    bits = highest.bit_length() if x[GAIN] == "linear" else min(abs(highest), MAX_EXPONENTIAL_GRADE)
    work.require_steps(min(abs(x[DEPTH]), x.m) * (100 + bits**2 / 100), "the logarithms")
    measure = exactrank.ndcg if normalised else exactrank.dcg
    return _at_depth(partial(measure, gain=cast(Gain, x[GAIN])), x, ties)


def _all_gains(x: Input) -> int:
    return sum(x[RELEVANCE]) if x[GAIN] == "linear" else sum((1 << r) - 1 for r in x[RELEVANCE])


def _of_lists(operation: Operation, arguments: Set[str]) -> Operation:
    """The other measures that take no other convention may be computed in its place."""
    listed = on_lists(operation, arguments)
    others = [on_lists(o, arguments) for o in RETRIEVAL if o.variants and o.name != listed.name]
    alike = [other for other in others if set(other.fields) <= set(listed.fields)]
    return replace(listed, rivals=[(f"the answers are those of {o.name}", o) for o in alike])


def _share(name: str, measure: Measure, sizes: Sizes, *fields: SomeField) -> Operation:
    """A measure from 0 to 1."""
    return Operation(
        name,
        (SCORES, RELEVANCE, *fields, TIES),
        Number(),
        solve=partial(_solve, measure),
        scale=lambda x: 1,
        sizes=sizes,
        cases=QUERIES,
        known_bugs=BUGS.get(name, ()),
        variants={RETRIEVED.name: _of_lists} if DEPTH in fields else {},
    )


RETRIEVAL = (
    _share("hit", partial(_with_binomials, exactrank.hit), _SIZES, DEPTH),
    _share("precision", partial(_at_depth, exactrank.precision), _SIZES, DEPTH),
    _share("recall", partial(_at_depth, exactrank.recall), _SIZES, DEPTH),
    _share(
        "reciprocal_rank",
        partial(_with_binomials, exactrank.reciprocal_rank),
        _SIZES_OF_LONG_SUMS,
        DEPTH,
    ),
    _share("average_precision", _average_precision, _SIZES_OF_LONG_SUMS, DEPTH, DIVISOR),
    replace(
        _share("dcg", partial(_discounted, False), _SIZES_OF_LONG_SUMS, DEPTH, GAIN),
        result=Real(),
        scale=_all_gains,
    ),
    replace(
        _share("ndcg", partial(_discounted, True), _SIZES_OF_LONG_SUMS, DEPTH, GAIN),
        result=Real(),
        normalises="dcg",
    ),
    replace(
        _share(
            "coverage",
            lambda x, ties: exactrank.coverage(x[SCORES], x[RELEVANCE], ties=ties),
            _SIZES,
        ),
        scale=lambda x: x.m,
    ),
    replace(
        _share(
            "misordered_pairs",
            lambda x, ties: exactrank.misordered_pairs(x[SCORES], x[RELEVANCE], ties=ties),
            replace(_SIZES, least=2, quick=92683),  # where its pairs can pass 31 bits
        ),
        cases=replace(
            QUERIES,
            invalid=[*QUERIES.invalid, ("undefined", {"relevance": [1, 2, 1]})],
            wanted=lambda x: any(x[RELEVANCE]) and not all(x[RELEVANCE]),
            edges=[*QUERIES.edges, _ALL_RELEVANT],
        ),
        known_bugs=list(pair_bugs(as_auc=False)),
    ),
)
