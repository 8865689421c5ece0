"""The cases of the operations on rankings: pairs, targets and distributions."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, pairwise, product

from exactrank import Ranking, all_rankings
from exactrank.oracle.json_values import JsonObject
from exactrank.oracle.kinds.field import Input, SomeField
from exactrank.oracle.kinds.rankings import DISTRIBUTION, LOSS, PREDICTED, TRUE, Outcome, Outcomes
from exactrank.oracle.kinds.targets import COSTS, TARGET, TARGETS, WEIGHTS, K
from exactrank.oracle.operations.operation import Cases, Flagged
from exactrank.oracle.operations.sampler import Sampler
from exactrank.scalar import HALF

ALL_KINDS_UP_TO = 16385


def _ranking(letters: str) -> Ranking[int]:
    return Ranking.from_order(list(map("abcde".index, letters)))


def _order(letters: str) -> JsonObject:
    return {"order": list(map("abcde".index, letters))}


def _numbers(*numbers: int) -> list[Fraction]:
    return list(map(Fraction, numbers))


def _shares(**shares: str) -> Input:
    return DISTRIBUTION(tuple(Outcome(_ranking(y), Fraction(p)) for y, p in shares.items()))


def _spelled_shares(shares: dict[str, Fraction | int]) -> JsonObject:
    return {"distribution": [_order(y) | {"probability": Fraction(p)} for y, p in shares.items()]}


_EXAMPLE = (
    PREDICTED(_ranking("bca"))
    | TRUE(_ranking("abc"))
    | TARGET(0)
    | TARGETS((0, 2))
    | K(1)
    | WEIGHTS(tuple(_numbers(0, 1, 4)))
    | COSTS(tuple(_numbers(1, 2, 4)))
    | _shares(abc="1/2", cba="1/2")
    | LOSS("kendall")
)
_INVALID: tuple[tuple[str, JsonObject], ...] = (
    ("repeated-label", {"predicted": _order("aab")}),
    ("repeated-label", {"predicted": {"positions": [1, 1, 2]}}),
    ("no-labels", {"predicted": _order(""), "true": _order("")}),
    ("no-labels", {"predicted": _order(""), "target": 0}),
    ("no-labels", _spelled_shares({"": 1})),
    ("different-labels", {"true": _order("ab")}),
    ("different-labels", {"predicted": _order("bcd")}),
    ("different-labels", _spelled_shares({"abc": HALF, "ab": HALF})),
    ("out-of-range", {"target": 3}),
    ("out-of-range", {"target": -1}),
    ("out-of-range", {"k": 0}),
    ("out-of-range", {"k": 4}),
    ("out-of-range", {"targets": []}),
    ("out-of-range", {"weights": _numbers(0, 2, 1)}),
    ("out-of-range", {"costs": _numbers(1, -1, 1)}),
    ("out-of-range", _spelled_shares({"abc": 2, "cba": -1})),
    ("out-of-range", _spelled_shares({"abc": HALF})),
)


def _every(s: Sampler) -> Iterator[Input]:
    m = s.m
    if m > (3 if DISTRIBUTION in s.fields else 4) + s.thorough:
        return
    rankings = list(all_rankings(range(m)))
    values: dict[SomeField, Iterable[Hashable]] = {
        PREDICTED: rankings,
        TRUE: rankings,
        TARGET: range(m),
        TARGETS: [c for k in range(m) for c in combinations(range(m), k + 1)],
        K: range(1, m + 1),
        WEIGHTS: [tuple(sorted(s.amounts()))],
        COSTS: [s.amounts()],
        LOSS: s.choices.get(LOSS, ()),
        DISTRIBUTION: [
            (Outcome(a, Fraction(1)),) if a == b else (Outcome(a, HALF), Outcome(b, HALF))
            for a, b in combinations_with_replacement(rankings, 2)
        ],
    }
    for chosen in product(*(values[field] for field in s.fields)):
        yield Input(dict(zip(s.fields, chosen, strict=True)))


def _pairs(s: Sampler) -> Iterator[Flagged]:
    def pair(predicted: list[int], true: list[int]) -> Input:
        return PREDICTED(Ranking.from_order(predicted)) | TRUE(Ranking.from_order(true))

    m, ascending, order = s.m, list(range(s.m)), s.order()
    middle = m // 2
    # The labels and their places are both in the middle, which a look at the ends would miss.
    swapped = (
        [*ascending[: middle - 1], middle, middle - 1, *ascending[middle + 1 :]] if m > 1 else order
    )
    # Each large size takes long, so only those at which a count overflows get the extremes.
    if m <= ALL_KINDS_UP_TO or m > 2**16:
        yield "overflow" if m >= 1861 else "reversed-order", pair(ascending[::-1], ascending)
    yield "overflow" if m > 2**16 else "nearly-equal", pair(swapped, ascending)
    yield "inverse-permutation", pair(s.order(), order)
    if m <= ALL_KINDS_UP_TO or m > 92_000:
        yield "rounding", pair(order, order)
    if m <= 1025:
        i = s.rng.randrange(m)
        yield "off-by-one", pair(order[:-2] + order[-2:][::-1], order)
        yield "another-loss", pair(order[1:] + order[:1], order)
        yield "another-loss", pair(order[i:] + order[:i], order)
        yield "another-loss", pair(order[:i][::-1] + order[i:], order)


def _target(s: Sampler) -> Iterator[Flagged]:
    amounts = s.amounts() if WEIGHTS in s.fields or COSTS in s.fields else ()
    settings = WEIGHTS(tuple(sorted(amounts))) if WEIGHTS in s.fields else COSTS(amounts)
    places = [("off-by-one", s.m), ("inverse-permutation", s.rng.randint(1, s.m))]
    for flags, place in [*places, ("off-by-one", 1)] if s.m <= 2345 else places:
        ranking = s.ranking()
        given = PREDICTED(ranking) | TARGET(ranking.order[place - 1]) | settings
        if K in s.fields:
            yield from ((flags, given | K(k)) for k in (place - 1, place) if k)
        else:
            yield flags, given


def _targets(s: Sampler) -> Iterator[Flagged]:
    ranking = s.ranking()
    yield "off-by-one", PREDICTED(ranking) | TARGETS(ranking.order[-2:])
    some = tuple(s.order()[: s.rng.randint(1, s.m)])
    yield "inverse-permutation", PREDICTED(ranking) | TARGETS(some)
    for targets in (ranking.order[:1], tuple(s.order()), some[:3]) if s.m <= 2345 else ():
        yield "off-by-one", PREDICTED(ranking) | TARGETS(targets)


def _mixture(s: Sampler, rankings: Sequence[Ranking[int]]) -> Outcomes:
    """The rankings with random probabilities, of which some may be 0."""
    denominator = s.denominator()
    cuts = sorted(s.rng.randint(0, denominator) for _ in rankings[1:])
    shares = (Fraction(b - a, denominator) for a, b in pairwise([0, *cuts, denominator]))
    return tuple(map(Outcome, rankings, shares))


def _long_mixture(s: Sampler, length: int) -> Outcomes:
    """So many random rankings, none with a probability of 0."""
    denominator = 2**13 if s.dyadic else 10**4 + 7
    cuts = sorted(s.rng.sample(range(1, denominator), length - 1))
    shares = (Fraction(b - a, denominator) for a, b in pairwise([0, *cuts, denominator]))
    return tuple(Outcome(s.ranking(), share) for share in shares)


def distributions(s: Sampler, all_kinds_up_to: int = 33, long_up_to: int = 33) -> Iterator[Flagged]:
    a, b, c = s.ranking(), s.ranking(), s.ranking()
    gap, losses = s.gap(), s.choices.get(LOSS, LOSS.values)
    kinds = [
        ("inverse-permutation", _mixture(s, [a.reversed(), b, c])),
        ("ties", (Outcome(a, HALF), Outcome(a.reversed(), HALF))),
        ("repeated-order", _mixture(s, [a, b, a])),
        ("near-tie", (Outcome(b, HALF + gap), Outcome(c, HALF - gap))),
        ("certainty", (Outcome(b, Fraction(0)), Outcome(a.reversed(), Fraction(1)))),
        ("inverse-permutation", _mixture(s, [s.ranking() for _ in range(8)])),
    ]
    if 3 <= s.m <= long_up_to:
        # The number of voters is a size too.
        length = {3: 300, 5: 70, 7: 1100, 8: 300}.get(s.m) or s.rng.choice((9, 17, 33))
        kinds.insert(1, ("many-voters", _long_mixture(s, length)))
    for i, (flags, outcomes) in enumerate(kinds if s.m <= all_kinds_up_to else kinds[:1]):
        every_loss = LOSS in s.fields and (i == 0 or s.m == 4)
        for loss in losses if every_loss else [s.rng.choice(losses)]:
            yield flags, DISTRIBUTION(outcomes) | LOSS(loss) | PREDICTED(a)


_KNOWN_PAIRS = [
    (flags, PREDICTED(_ranking(predicted)) | TRUE(_ranking(true)))
    for flags, predicted, true in (
        ("rounding", "abcde", "abcde"),  # tau is 1, not 0.9999999999999999
        ("inverse-permutation", "adbc", "dabc"),  # Kendall 1
        ("inverse-permutation", "abdc", "adbc"),  # Ulam 1
    )
]
# Class probabilities 2/5, 2/5, 1/5 leave two best orders, and the losses differ on them.
_KNOWN_TARGETS = [("ties", _EXAMPLE | PREDICTED(_ranking(best))) for best in ("abc", "bac")]
_KNOWN_DISTRIBUTIONS = [
    (flags, shares | LOSS(loss) | PREDICTED(_ranking("bcad"[: shares.m])))
    for flags, shares in (
        ("ties cycle", _shares(abc="1/3", bca="1/3", cab="1/3")),
        ("ties", _shares(abc="2/5", bac="2/5", cab="1/5")),
        ("marginals-only", _shares(abcd="1/2", dcba="1/2")),  # HF (18): these two have equal
        ("marginals-only", _shares(badc="1/2", cdab="1/2")),  # marginals, but other optima
    )
    for loss in LOSS.values
]

PAIRS = Cases(_KNOWN_PAIRS, _pairs, _every, _EXAMPLE, _INVALID)
ONE_TARGET = Cases(_KNOWN_TARGETS, _target, _every, _EXAMPLE, _INVALID)
SOME_TARGETS = Cases((), _targets, _every, _EXAMPLE, _INVALID)
DISTRIBUTIONS = Cases(_KNOWN_DISTRIBUTIONS, distributions, _every, _EXAMPLE, _INVALID)
