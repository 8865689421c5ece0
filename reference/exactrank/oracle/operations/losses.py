"""The losses of one prediction, against a true ranking or some targets, and their cases."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations, combinations_with_replacement, product

import exactrank
from exactrank import Ranking, all_rankings
from exactrank.losses import RANKING_LOSSES, RankingLoss
from exactrank.oracle.json_values import JsonObject
from exactrank.oracle.kinds.answer import BASE, NORMALISED, KnownBug, Question, Solution
from exactrank.oracle.kinds.field import Input, SomeField
from exactrank.oracle.kinds.numeric import Narrowing, Number, gives, overflows
from exactrank.oracle.kinds.rankings import DISTRIBUTION, LOSS, PREDICTED, TRUE, Outcome
from exactrank.oracle.kinds.targets import COSTS, TARGET, TARGETS, WEIGHTS, K
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import (
    LARGE_SIZES,
    Cases,
    Flagged,
    Operation,
    Sampler,
    Sizes,
    number,
)
from exactrank.scalar import HALF

ALL_KINDS_UP_TO = 16385


def lettered(letters: str) -> Ranking[int]:
    return Ranking.from_order(list(map("abcde".index, letters)))


def _order(letters: str) -> JsonObject:
    return {"order": list(map("abcde".index, letters))}


def _numbers(*numbers: int) -> list[Fraction]:
    return list(map(Fraction, numbers))


def with_shares(**shares: str) -> Input:
    return DISTRIBUTION(tuple(Outcome(lettered(y), Fraction(p)) for y, p in shares.items()))


def _json_shares(shares: dict[str, Fraction | int]) -> JsonObject:
    return {"distribution": [_order(y) | {"probability": Fraction(p)} for y, p in shares.items()]}


EXAMPLE = (
    PREDICTED(lettered("bca"))
    | TRUE(lettered("abc"))
    | TARGET(0)
    | TARGETS((0, 2))
    | K(1)
    | WEIGHTS(tuple(_numbers(0, 1, 4)))
    | COSTS(tuple(_numbers(1, 2, 4)))
    | with_shares(abc="1/2", cba="1/2")
    | LOSS("kendall")
)
INVALID: tuple[tuple[str, JsonObject], ...] = (
    ("repeated-label", {"predicted": _order("aab")}),
    ("repeated-label", {"predicted": {"positions": [1, 1, 2]}}),
    ("no-labels", {"predicted": _order(""), "true": _order("")}),
    ("no-labels", {"predicted": _order(""), "target": 0}),
    ("no-labels", _json_shares({"": 1})),
    ("different-labels", {"true": _order("ab")}),
    ("different-labels", {"predicted": _order("bcd")}),
    ("different-labels", _json_shares({"abc": HALF, "ab": HALF})),
    ("out-of-range", {"target": 3}),
    ("out-of-range", {"target": -1}),
    ("out-of-range", {"k": 0}),
    ("out-of-range", {"k": 4}),
    ("out-of-range", {"targets": []}),
    ("out-of-range", {"weights": _numbers(0, 2, 1)}),
    ("out-of-range", {"costs": _numbers(1, -1, 1)}),
    ("out-of-range", _json_shares({"abc": 2, "cba": -1})),
    ("out-of-range", _json_shares({"abc": HALF})),
)


def every_input(s: Sampler) -> Iterator[Input]:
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


_KNOWN_PAIRS = [
    (flags, PREDICTED(lettered(predicted)) | TRUE(lettered(true)))
    for flags, predicted, true in (
        ("rounding", "abcde", "abcde"),  # tau is 1, not 0.9999999999999999
        ("inverse-permutation", "adbc", "dabc"),  # Kendall 1
        ("inverse-permutation", "abdc", "adbc"),  # Ulam 1
    )
]
# Class probabilities 2/5, 2/5, 1/5 leave two best orders, and the losses differ on them.
_KNOWN_TARGETS = [("ties", EXAMPLE | PREDICTED(lettered(best))) for best in ("abc", "bac")]

PAIRS = Cases(_KNOWN_PAIRS, _pairs, every_input, EXAMPLE, INVALID)
ONE_TARGET = Cases(_KNOWN_TARGETS, _target, every_input, EXAMPLE, INVALID)
SOME_TARGETS = Cases((), _targets, every_input, EXAMPLE, INVALID)


_SIZES, _SIZES_WITH_FRACTIONS = Sizes(65537, 131073), Sizes(2345, 65537)


def _sizes_of(loss: RankingLoss) -> Sizes:
    """A quick check goes on until the loss has passed 32 bits, if it ever does."""
    signed, unsigned = (
        next((m for m in LARGE_SIZES if loss.largest(m) >= 2**bits), 0) for bits in (31, 32)
    )
    return replace(_SIZES, quick=max(_SIZES.quick, unsigned), overflow=signed)


def _distance(name: str, loss: RankingLoss) -> Operation:
    return Operation(
        name,
        (PREDICTED, TRUE),
        Number(counted=True),
        solve=lambda x: number(loss(x[PREDICTED], x[TRUE])),
        scale=lambda x: max(1, loss.largest(x.m)),
        sizes=_sizes_of(loss),
        cases=PAIRS,
    )


def _correlation(
    name: str,
    correlation: Callable[[exactrank.Ranking[int], exactrank.Ranking[int]], Fraction],
    with_ties: str,
    loss: str,
    factor: int,
    divisor: Callable[[int], int],
) -> Operation:
    """The correlation that is usually computed as 1 - factor · loss / divisor(m)."""

    def narrowed(parts: str, narrow: Narrowing, right: Fraction, q: Question) -> Fraction:
        below = divisor(q.m)
        count = int((1 - right) * below / factor)
        above = factor * (narrow(count) if "count" in parts else count)
        above = narrow(above) if "product" in parts else above
        return 1 - Fraction(above, narrow(below) if "divisor" in parts else below)

    parts = ("count", "product", "divisor", "count divisor", "product divisor")
    share = "the answer is the distance as a share of its largest value"
    return Operation(
        name,
        (PREDICTED, TRUE),
        Number(),
        solve=lambda x: number(correlation(x[PREDICTED], x[TRUE])),
        scale=lambda x: 1,
        sizes=replace(_sizes_of(RANKING_LOSSES[loss]), least=2),
        cases=PAIRS,
        known_bugs=(
            gives(NORMALISED, share, lambda right, q: (1 - right) / 2),
            *overflows(*(partial(narrowed, some) for some in parts)),
        ),
        normalises=loss,
        caveat="only permutations were asked, so nothing shows how it treats ties, or that "
        f"it ranks other numbers first. For that, check it as {with_ties}",
    )


def _miscounted(at: Callable[[int, Fraction, Question], Fraction | int]) -> list[KnownBug]:
    """`at(shift, right, question)` is the answer if positions are too high by `shift`."""
    return [
        gives(BASE, f"the position is counted one too {word}", partial(at, shift))
        for shift, word in ((1, "high"), (-1, "low"))
    ]


def _position(q: Question) -> int:
    return q.input[PREDICTED].position(q.input[TARGET])


def _search_cost(x: Input) -> Solution:
    costs = x[COSTS]
    if len(costs) != x.m:
        raise exactrank.InvalidInputError(f"there are {x.m} labels but {len(costs)} costs")
    work.require(len(costs), costs, "adding the costs")
    return number(exactrank.search_cost(x[PREDICTED], x[TARGET], dict(enumerate(costs))))


def _several(
    name: str, loss: Callable[[exactrank.Ranking[int], tuple[int, ...]], int]
) -> Operation:
    return Operation(
        name,
        (PREDICTED, TARGETS),
        Number(counted=True),
        solve=lambda x: number(loss(x[PREDICTED], x[TARGETS])),
        scale=lambda x: max(1, x.m - 1),
        sizes=_SIZES,
        cases=SOME_TARGETS,
        known_bugs=_miscounted(lambda shift, right, q: right + shift),
    )


LOSSES = (
    *(_distance(name, loss) for name, loss in RANKING_LOSSES.items()),
    _correlation(
        "spearman_rho", exactrank.spearman_rho, "midrank_rho", "spearman", 6, lambda m: m**3 - m
    ),
    _correlation("kendall_tau", exactrank.kendall_tau, "tau_b", "kendall", 4, lambda m: m**2 - m),
    Operation(
        "position_error",
        (PREDICTED, TARGET),
        Number(counted=True),
        solve=lambda x: number(exactrank.position_error(x[PREDICTED], x[TARGET])),
        scale=lambda x: x.m,
        sizes=_SIZES,
        cases=ONE_TARGET,
        known_bugs=_miscounted(lambda shift, right, q: right + shift),
    ),
    Operation(
        "normalized_position_error",
        (PREDICTED, TARGET),
        Number(),
        solve=lambda x: number(exactrank.normalized_position_error(x[PREDICTED], x[TARGET])),
        scale=lambda x: 1,
        sizes=replace(_SIZES, least=2),
        cases=ONE_TARGET,
        known_bugs=(
            *_miscounted(lambda shift, right, q: right + Fraction(shift, q.m - 1)),
            gives(
                NORMALISED, "position - 1 is divided by m, not by m - 1", lambda x, q: x - x / q.m
            ),
        ),
        normalises="position_error",
    ),
    Operation(
        "top_k",
        (PREDICTED, TARGET, K),
        Number(counted=True),
        solve=lambda x: number(exactrank.top_k(x[PREDICTED], x[TARGET], x[K])),
        scale=lambda x: 1,
        sizes=_SIZES,
        cases=ONE_TARGET,
        known_bugs=_miscounted(lambda shift, right, q: int(_position(q) + shift > q.input[K])),
    ),
    Operation(
        "weighted_position_error",
        (PREDICTED, TARGET, WEIGHTS),
        Number(),
        solve=lambda x: number(
            exactrank.weighted_position_error(x[PREDICTED], x[TARGET], x[WEIGHTS])
        ),
        scale=lambda x: max(map(abs, x[WEIGHTS])),
        sizes=_SIZES_WITH_FRACTIONS,
        cases=ONE_TARGET,
        known_bugs=_miscounted(lambda shift, right, q: q.input[WEIGHTS][_position(q) + shift - 1]),
    ),
    Operation(
        "search_cost",
        (PREDICTED, TARGET, COSTS),
        Number(),
        solve=_search_cost,
        scale=lambda x: sum(x[COSTS]),
        sizes=_SIZES_WITH_FRACTIONS,
        cases=ONE_TARGET,
    ),
    _several("first_target_error", exactrank.first_target_error),
    _several("last_target_error", exactrank.last_target_error),
)
