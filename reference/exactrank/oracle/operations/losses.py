"""The losses of a prediction, against a true ranking, some targets or a distribution."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, combinations, combinations_with_replacement, product
from typing import TypeAlias, cast

import exactrank
from exactrank import Distribution, InvalidInputError, Ranking
from exactrank.errors import require_within
from exactrank.losses import RANKING_LOSSES, RankingLoss
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import Question, Solution, Value
from exactrank.oracle.kinds.bugs import Cause, KnownBug, Narrowing, gives, overflows
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation
from exactrank.oracle.kinds.field import (
    EACH_ENTRY_UP_TO,
    Field,
    Input,
    LabelsField,
    Numbers,
    NumbersField,
    Renaming,
    SomeField,
    WholeField,
    numbers,
    renamed,
)
from exactrank.oracle.kinds.numeric import Matrix, Number
from exactrank.oracle.kinds.orders import by_least
from exactrank.oracle.kinds.rankings import (
    DISTRIBUTION,
    LOSS,
    PREDICTED,
    TRUE,
    Outcomes,
    outcomes_between,
)
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import (
    LARGE_SIZES,
    Cases,
    Flagged,
    FlaggedJson,
    Operation,
    Sampler,
    Sizes,
    matrix_sizes,
    usual_rounds,
)
from exactrank.scalar import HALF, Exact, exact

_ALL_PAIRS_UP_TO = 16385


class TargetField(Field[int]):
    """One label."""

    schema = js.LABEL

    def from_json(self, value: object) -> int:
        return js.read_label(value, self.what)

    def to_json(self, value: int, notation: Notation) -> object:
        return value + notation.base

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.whole(calling.label(given[self]))

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        if value not in kept:
            raise InvalidInputError(f"{self.what} is not among the labels")
        return kept[value]

    def shrink(self, value: int, m: int) -> Iterable[int]:
        return range(min(value, EACH_ENTRY_UP_TO))


class CutoffField(WholeField):
    """How many of the first labels count."""

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        return max(1, len(renamed(given[PREDICTED].order[:value], kept)))


class CostsField(NumbersField):
    """A number for each label, which is a setting."""

    shared = True


class PositionWeightsField(CostsField):
    """A number for each position of the prediction."""

    def restricted(self, value: Numbers, kept: Renaming, given: Input) -> Numbers:
        places = zip(value, given[PREDICTED].order, strict=True)
        return tuple(number for number, label in places if label in kept)


TARGET, TARGETS, K = TargetField("target"), LabelsField("targets"), CutoffField("k")
WEIGHTS, COSTS = PositionWeightsField("weights"), CostsField("costs")


def _ranking(letters: str) -> Ranking[int]:
    return Ranking.from_order(list(map("abcde".index, letters)))


def _order(letters: str) -> js.JsonObject:
    return {"order": list(map("abcde".index, letters))}


def _shares(**shares: str) -> Input:
    return DISTRIBUTION(tuple((_ranking(y), Fraction(p)) for y, p in shares.items()))


def _json_shares(shares: dict[str, Fraction | int]) -> js.JsonObject:
    return {"distribution": [_order(y) | {"probability": Fraction(p)} for y, p in shares.items()]}


_EXAMPLE = (
    PREDICTED(_ranking("bca"))
    | TRUE(_ranking("abc"))
    | TARGET(0)
    | TARGETS((0, 2))
    | K(1)
    | WEIGHTS(numbers(0, 1, 4))
    | COSTS(numbers(1, 2, 4))
    | _shares(abc="1/2", cba="1/2")
    | LOSS("kendall")
)
_INVALID: tuple[FlaggedJson, ...] = (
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
    ("out-of-range", {"weights": numbers(0, 2, 1)}),
    ("out-of-range", {"costs": numbers(1, -1, 1)}),
    ("out-of-range", _json_shares({"abc": 2, "cba": -1})),
    ("out-of-range", _json_shares({"abc": HALF})),
)


def _every_input(s: Sampler) -> Iterator[Input]:
    m = s.m
    if m > (3 if DISTRIBUTION in s.fields else 4) + s.thorough:
        return
    rankings = list(exactrank.all_rankings(range(m)))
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
            ((a, Fraction(1)),) if a == b else ((a, HALF), (b, HALF))
            for a, b in combinations_with_replacement(rankings, 2)
        ],
    }
    for chosen in product(*(values[field] for field in s.fields)):
        yield Input(dict(zip(s.fields, chosen, strict=True)))


def _pairs(s: Sampler) -> Iterator[Flagged]:
    def pair(predicted: list[int], true: list[int]) -> Input:
        return PREDICTED(Ranking.from_order(predicted)) | TRUE(Ranking.from_order(true))

    m, ascending, order = s.m, list(range(s.m)), s.order()
    # The labels and their places are both in the middle, which a look at the ends would miss.
    swapped, middle = list(ascending), m // 2
    swapped[middle - 1], swapped[middle] = swapped[middle], swapped[middle - 1]
    # Each large size takes long, so only those at which a count overflows get the extremes.
    if m <= _ALL_PAIRS_UP_TO or m > 2**16:
        yield "overflow" if m >= 1861 else "reversed-order", pair(ascending[::-1], ascending)
    yield "overflow" if m > 2**16 else "nearly-equal", pair(swapped, ascending)
    yield "inverse-permutation", pair(s.order(), order)
    if m <= _ALL_PAIRS_UP_TO or m > 92_000:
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
    whole = s.denominator()
    return outcomes_between(rankings, [s.rng.randint(0, whole) for _ in rankings[1:]], whole)


def _distributions(s: Sampler, kinds_up_to: int = 33, long_up_to: int = 33) -> Iterator[Flagged]:
    a, b, c = s.ranking(), s.ranking(), s.ranking()
    gap, losses = s.gap(), s.choices.get(LOSS, LOSS.values)
    kinds = [
        ("inverse-permutation", _mixture(s, [a.reversed(), b, c])),
        ("ties", ((a, HALF), (a.reversed(), HALF))),
        ("repeated-order", _mixture(s, [a, b, a])),
        ("near-tie", ((b, HALF + gap), (c, HALF - gap))),
        ("certainty", ((b, Fraction(0)), (a.reversed(), Fraction(1)))),
        ("inverse-permutation", _mixture(s, [s.ranking() for _ in range(8)])),
    ]
    if 3 <= s.m <= long_up_to:
        # The number of rankings is a size too. None of these has a probability of 0.
        length = {3: 300, 5: 70, 7: 1100, 8: 300}.get(s.m) or s.rng.choice((9, 17, 33))
        whole = 2**13 if s.dyadic else 10**4 + 7
        cuts = s.rng.sample(range(1, whole), length - 1)
        rankings = [s.ranking() for _ in range(length)]
        kinds.insert(1, ("many-voters", outcomes_between(rankings, cuts, whole)))
    for i, (flags, outcomes) in enumerate(kinds if s.m <= kinds_up_to else kinds[:1]):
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
_PAIRS = Cases(_pairs, _every_input, _EXAMPLE, _INVALID, _KNOWN_PAIRS)
_ONE_TARGET = Cases(_target, _every_input, _EXAMPLE, _INVALID, _KNOWN_TARGETS)
_SOME_TARGETS = Cases(_targets, _every_input, _EXAMPLE, _INVALID)
_DISTRIBUTIONS = Cases(_distributions, _every_input, _EXAMPLE, _INVALID, _KNOWN_DISTRIBUTIONS)

_SIZES, _SIZES_WITH_FRACTIONS = Sizes(65537, 131073), Sizes(2345, 65537)
_COUNT = Number(counted=True)


def _sizes_of(loss: RankingLoss) -> Sizes:
    """A quick check goes on until the loss has passed 32 bits, if it ever does."""
    signed, unsigned = (
        next((m for m in LARGE_SIZES if loss.largest(m) >= 2**bits), 0) for bits in (31, 32)
    )
    return replace(_SIZES, quick=max(_SIZES.quick, unsigned), overflow=signed)


def _distance(name: str, loss: RankingLoss) -> Operation:
    fields, sizes = (PREDICTED, TRUE), _sizes_of(loss)
    distance = Operation(name, fields, _COUNT, lambda x: loss(*x.values), sizes, _PAIRS)
    return replace(distance, scale=lambda x: max(1, loss.largest(x.m)))


def _correlation(
    name: str, with_ties: str, loss: str, factor: int, divisor: Callable[[int], int]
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
        _library(name),
        replace(_sizes_of(RANKING_LOSSES[loss]), least=2),
        _PAIRS,
        known_bugs=(
            gives(Cause.NORMALISED, share, lambda right, q: (1 - right) / 2),
            *overflows(*(partial(narrowed, some) for some in parts)),
        ),
        normalises=loss,
        caveat="only permutations were asked, so nothing shows how it treats ties, or that "
        f"it ranks other numbers first. For that, check it as {with_ties}",
    )


def _library(name: str) -> Callable[[Input], Value]:
    """The library's function of this name, whose arguments are the fields."""
    function = getattr(exactrank, name)
    return lambda x: cast(Value, function(*x.values))


def _miscounted(shifted: Callable[[int, Fraction, Question], Exact]) -> list[KnownBug]:
    """`shifted(shift, right, question)` is the answer if positions are too high by `shift`."""
    return [
        gives(Cause.BASE, f"the position is counted one too {word}", partial(shifted, shift))
        for shift, word in ((1, "high"), (-1, "low"))
    ]


def _position_loss(name: str, *fields: SomeField) -> Operation:
    """Unless it is changed, one that counts places."""
    cases = _SOME_TARGETS if TARGETS in fields else _ONE_TARGET
    bugs = _miscounted(lambda shift, right, q: right + shift)
    return Operation(name, (PREDICTED, *fields), _COUNT, _library(name), _SIZES, cases, bugs)


def _position(q: Question) -> int:
    return q.input[PREDICTED].position(q.input[TARGET])


def _search_cost(x: Input) -> Value:
    costs, m = x[COSTS], len(x[PREDICTED])
    if len(costs) != m:
        raise InvalidInputError(f"there are {m} labels but {len(costs)} costs")
    work.require_additions(m, costs, "adding the costs")
    return exactrank.search_cost(x[PREDICTED], x[TARGET], dict(enumerate(costs)))


def _distribution(x: Input) -> Distribution[Ranking[int]]:
    probabilities = [p for _, p in x[DISTRIBUTION]]
    work.require_additions(len(probabilities), probabilities, "adding the probabilities")
    work.require_short_denominator(probabilities)
    return Distribution(x[DISTRIBUTION])


def _marginals(x: Input) -> Value:
    distribution, probabilities = _distribution(x), [p for _, p in x[DISTRIBUTION]]
    require_within(x.m, js.MAX_RELATION_LABELS, "labels in a relation")
    work.require_additions((len(probabilities) + 4) * x.m**2, probabilities, "the marginals")
    return chain(*exactrank.marginals(distribution).matrix)


def _narrowed_risk(narrow: Narrowing, right: Fraction, q: Question) -> Exact:
    loss, predicted = RANKING_LOSSES[q.input[LOSS]], q.input[PREDICTED]
    return sum(p * narrow(loss(predicted, y)) for y, p in q.input[DISTRIBUTION])


def _largest_loss(x: Input) -> int:
    return max(1, RANKING_LOSSES[x[LOSS]].largest(x.m))


def _few_rounds(m: int, thorough: bool) -> int:
    """Each case takes m! steps to judge."""
    return usual_rounds(m, thorough) if m <= 5 else 3 if thorough and m < 8 else 1


Loss: TypeAlias = Callable[[Ranking[int], Ranking[int]], Exact]


def risk_minimizers_of(own: Loss | None = None) -> Operation:
    """`risk_minimizers`, for the loss that a request names or for one of the user's own."""

    def loss_of(x: Input) -> Loss:
        return own or RANKING_LOSSES[x[LOSS]].function

    def risk(x: Input, predicted: Ranking[int]) -> Fraction:
        return exactrank.expected_loss(_distribution(x), loss_of(x), predicted)

    def solve(x: Input) -> Solution:
        distribution = _distribution(x)
        work.require_enumeration(distribution)
        optima = exactrank.risk_minimizers(distribution, loss_of(x))
        return Solution((risk(x, optima.first()),), optima)

    def own_scale(x: Input) -> Exact:
        """Its largest value is not known, but is usually that of a ranking or its reverse."""
        losses = (loss_of(x)(guess, y) for y, _ in x[DISTRIBUTION] for guess in (y, y.reversed()))
        return max(abs(exact(value, "the value of the loss")) for value in losses) or 1

    drawn = partial(_distributions, kinds_up_to=6, long_up_to=5)
    return Operation(
        "risk_minimizers",
        (DISTRIBUTION,) if own else (DISTRIBUTION, LOSS),
        by_least("risk", risk),
        solve,
        Sizes(7, 8),
        replace(_DISTRIBUTIONS, drawn=drawn, rounds=_few_rounds),
        scale=own_scale if own else _largest_loss,
    )


_BY_M = "position - 1 is divided by m, not by m - 1"

LOSSES = (
    *(_distance(name, loss) for name, loss in RANKING_LOSSES.items()),
    _correlation("spearman_rho", "midrank_rho", "spearman", 6, lambda m: m**3 - m),
    _correlation("kendall_tau", "tau_b", "kendall", 4, lambda m: m**2 - m),
    replace(_position_loss("position_error", TARGET), scale=lambda x: x.m),
    replace(
        _position_loss("normalized_position_error", TARGET),
        result=Number(),
        sizes=replace(_SIZES, least=2),
        known_bugs=(
            *_miscounted(lambda shift, right, q: right + Fraction(shift, q.m - 1)),
            gives(Cause.NORMALISED, _BY_M, lambda right, q: right - right / q.m),
        ),
        normalises="position_error",
    ),
    replace(
        _position_loss("top_k", TARGET, K),
        known_bugs=_miscounted(lambda shift, right, q: int(_position(q) + shift > q.input[K])),
    ),
    replace(
        _position_loss("weighted_position_error", TARGET, WEIGHTS),
        result=Number(),
        sizes=_SIZES_WITH_FRACTIONS,
        known_bugs=_miscounted(lambda shift, right, q: q.input[WEIGHTS][_position(q) + shift - 1]),
        scale=lambda x: max(map(abs, x[WEIGHTS])),
    ),
    Operation(
        "search_cost",
        (PREDICTED, TARGET, COSTS),
        Number(),
        _search_cost,
        _SIZES_WITH_FRACTIONS,
        _ONE_TARGET,
        scale=lambda x: sum(x[COSTS]),
    ),
    replace(_position_loss("first_target_error", TARGETS), scale=lambda x: max(1, x.m - 1)),
    replace(_position_loss("last_target_error", TARGETS), scale=lambda x: max(1, x.m - 1)),
    Operation(
        "marginals",
        (DISTRIBUTION,),
        Matrix("P(j before i)"),
        _marginals,
        matrix_sizes(257, 513),
        _DISTRIBUTIONS,
    ),
    Operation(
        "risk",
        (DISTRIBUTION, LOSS, PREDICTED),
        Number(),
        lambda x: exactrank.expected_loss(_distribution(x), RANKING_LOSSES[x[LOSS]], x[PREDICTED]),
        Sizes(1861, 8193),
        _DISTRIBUTIONS,
        known_bugs=tuple(overflows(_narrowed_risk)),
        scale=_largest_loss,
    ),
    risk_minimizers_of(),
)
