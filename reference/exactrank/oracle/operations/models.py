"""The Plackett-Luce, Mallows and Bradley-Terry models, and their cases."""

import math
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import partial
from itertools import chain, permutations, product
from typing import TypeAlias

import exactrank
from exactrank import InvalidInputError, LimitError, Ranking, checks
from exactrank.fast.duels import reachable
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import (
    TOLERANCES,
    Answer,
    Question,
    Solution,
    Tolerance,
    Value,
    shown,
)
from exactrank.oracle.kinds.bugs import Cause, KnownBug, summing_to_one, undone_by, worst_first
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation
from exactrank.oracle.kinds.field import (
    EACH_ENTRY_UP_TO,
    Coverage,
    Field,
    Input,
    Labels,
    LabelsField,
    NumberField,
    Numbers,
    NumbersField,
    Renaming,
    numbers,
    with_entry,
)
from exactrank.oracle.kinds.numeric import Probability, Vector
from exactrank.oracle.kinds.rankings import RankingField
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import Cases, Flagged, Operation, Sampler, Sizes
from exactrank.scalar import HALF, Exact

Wins: TypeAlias = tuple[Numbers, ...]


def _overflows_as_a_float(weights: Numbers) -> bool:
    """Whether the weights, or their reciprocals, are past the range of float32."""
    return not Fraction(1, 2**128) < max(weights) < 2**128


class StrengthsField(NumbersField):
    """A positive weight for each label. A function may ask for their logarithms."""

    other_forms = ("log_weights",)

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        if name == self.name:
            return super().argument(name, given, calling)
        return calling.real([math.log(w.numerator) - math.log(w.denominator) for w in given[self]])

    def shrink(self, value: Numbers, m: int) -> Iterator[Numbers]:
        yield (Fraction(1),) * m
        yield tuple(Fraction(sorted(value).index(weight) + 1) for weight in value)
        yield from super().shrink(value, m)

    def coverage(self, values: Sequence[Numbers]) -> Coverage:
        ratio = float(max(max(weights) / min(weights) for weights in values))
        had = f"weights up to {ratio:.2g} times apart"
        far = "log weights whose exponential overflows"
        if any(map(_overflows_as_a_float, values)):
            return Coverage(f"{had}; {far}", "weights further apart")
        return Coverage(had, f"weights further apart; {far}")

    def traits(self, given: Input) -> Iterator[str]:
        if _overflows_as_a_float(given[self]):
            yield "log weights far from 0: subtract the greatest before taking exponentials"


class TopField(LabelsField):
    """The first labels, best first. A function may ask for a whole `ranking` instead."""

    schema = js.array_of(js.LABEL) | {"minItems": 0, "uniqueItems": True}
    other_forms = ("ranking",)

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        form = calling.labels if name == self.name else calling.ranking
        return calling.whole(form(given[self]))

    def adapted(self, given: Input, calling: CallingConvention) -> Labels:
        rest = range(given.m) if calling.takes("ranking") else ()
        return tuple(dict.fromkeys([*given[self], *rest]))

    def known_bugs(self) -> Iterator[KnownBug]:
        yield worst_first(self, lambda top: top[::-1])


class WinsField(Field[Wins]):
    """An m × m matrix: how often the row beat the column."""

    schema = js.array_of(js.NUMBERS)

    def from_json(self, value: object) -> Wins:
        rows = js.read_square(value, self.what)
        return tuple(js.read_numbers(row, f"an entry of {self.what}") for row in rows)

    def to_json(self, value: Wins, notation: Notation) -> object:
        return list(map(notation.numbers, value))

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        if calling.arithmetic == "exact":
            return calling.real(list(map(calling.numbers, given[self])))
        return calling.whole([list(map(int, row)) for row in given[self]])

    def size(self, value: Wins) -> int:
        return len(value)

    def restricted(self, value: Wins, kept: Renaming, given: Input) -> Wins:
        return tuple(tuple(value[a][b] for b in kept) for a in kept)

    def shrink(self, value: Wins, m: int) -> Iterator[Wins]:
        for a, b in permutations(range(m if m <= EACH_ENTRY_UP_TO else 0), 2):
            for fewer in range(min(3, int(value[a][b]))):
                yield with_entry(value, a, with_entry(value[a], b, Fraction(fewer)))

    def coverage(self, values: Sequence[Wins]) -> Coverage:
        most = int(max(max(chain(*wins)) for wins in values))
        return Coverage(f"up to {most:,} wins in a pair", "half wins; no finite estimate")

    def traits(self, given: Input) -> Iterator[str]:
        wins = given[self]
        games = {wins[a][b] + wins[b][a] for a, b in permutations(range(given.m), 2)}
        if len(games) > 1:
            yield "pairs with different numbers of games"
        if 0 in games:
            yield "a pair that never met"


STRENGTHS, TOP, WINS = StrengthsField("weights"), TopField("top"), WinsField("wins")
CENTER, RANKING = RankingField("center"), RankingField("ranking")
PHI = NumberField("phi", simplest=numbers(1, "1/2"))


class FittedWeights(Vector):
    """Weights under which each label expects the wins that it has, to a share of its games.

    Fewer than 10 games count as 10, as optimisers commonly stop at a gradient of 10⁻⁵.
    """

    def judge(self, question: Question, answer: Answer, tolerance: Tolerance) -> str | None:
        wins, weights = question.input[WINS], answer.numbers or ()
        share = (TOLERANCES["float64"] if tolerance.exact else tolerance).regret
        if len(weights) != len(wins) or min(weights) <= 0:
            return f"the answer must be {len(wins)} weights above 0"
        if abs(sum(weights, Fraction(-1))) > share:
            return f"the weights sum to {shown(sum(weights))}, not to 1"
        for a, surplus in enumerate(exactrank.bradley_terry_gradient(wins, weights)):
            if abs(surplus) > (allowed := share * max(10, _games(wins, a))):
                expects = f"{shown(sum(wins[a]) - surplus)} wins, and has {sum(wins[a])}"
                return f"label {a} expects {expects} (the two may differ by {float(allowed):.2g})"
        return None

    def describe(self, solution: Solution, calling: CallingConvention) -> str:
        return f"[{', '.join(map(shown, solution.numbers))}]"

    def known_bugs(self) -> Iterator[KnownBug]:
        meaning = "the weights are right, but do not sum to 1"
        yield KnownBug(Cause.NORMALISED, meaning, corrected=summing_to_one)


def _draws(s: Sampler) -> Iterator[Flagged]:
    weights = tuple(amount + Fraction(1, 2) for amount in s.amounts())
    order = tuple(s.order())
    some = order[: s.rng.randint(1, min(s.m, 5))]
    yield "reversed-order", STRENGTHS(weights) | TOP(order)
    yield "unranked-labels", STRENGTHS(weights) | TOP(some)
    yield "off-by-one", STRENGTHS(weights) | TOP(order[:-1])
    if s.m <= 12:
        yield "ties", STRENGTHS((Fraction(1),) * s.m) | TOP(some)
        for flag, unit in (("tiny", Fraction(1, 2**50)), ("huge", Fraction(2**50))):
            scaled = tuple(weight * unit for weight in weights)
            yield flag, STRENGTHS(scaled) | TOP(s.rng.choice((order, some)))
        # The sums stay exact, so that code may subtract each weight from the total.
        widest = 10 if s.arithmetic == "float32" else 30
        spread = tuple(Fraction(2 ** s.rng.randint(0, widest)) for _ in order)
        yield "certainty", STRENGTHS(spread) | TOP(s.rng.choice((order, some)))


def _on_log_weights(operation: Operation, arguments: Set[str]) -> Operation:
    """Only differences of log weights matter, so they may be too far from 0 for an exponential."""

    def draws(s: Sampler) -> Iterator[Flagged]:
        yield from (drawn := list(_draws(s)))
        far = Fraction(2) ** (200 if s.arithmetic == "float32" else 1200)
        for (_, given, *_), unit in product(drawn[:2] if s.m <= 12 else (), (far, 1 / far)):
            yield "huge", given | STRENGTHS(tuple(w * unit for w in given[STRENGTHS]))

    def scale(x: Input) -> Fraction | int:
        """Such logarithms are rounded more coarsely."""
        return operation.scale(x) * (16 if _overflows_as_a_float(x[STRENGTHS]) else 1)

    return replace(operation, cases=replace(operation.cases, drawn=draws), scale=scale)


def _every_top(s: Sampler) -> Iterator[Input]:
    for length in range(1, s.m + 1) if s.m <= 4 + s.thorough else ():
        for top in permutations(range(s.m), length):
            yield STRENGTHS(numbers(*(2 + label**2 for label in range(s.m)))) | TOP(top)


def _dispersions(s: Sampler) -> Iterator[Flagged]:
    center, phi = s.ranking(), Fraction(s.rng.randint(1, 15), 16 if s.dyadic else 17)
    order, i = list(center.order), s.rng.randrange(s.m)
    near = Ranking.from_order(order[:i] + order[i : i + 3][::-1] + order[i + 3 :])
    kinds = [
        ("inverse-permutation", phi, s.ranking()),
        ("nearly-equal", phi, near),
        ("nearly-equal", Fraction(1, 4), center),
        ("ties", Fraction(1), s.ranking()),
        ("certainty", Fraction(0), center),
        ("certainty", Fraction(0), near),
        ("reversed-order", Fraction(15, 16), center.reversed()),
    ]
    for flag, dispersion, ranking in kinds:
        yield flag, CENTER(center) | PHI(dispersion) | RANKING(ranking)


def _every_ranking(s: Sampler) -> Iterator[Input]:
    rankings = list(exactrank.all_rankings(range(s.m))) if s.m <= 4 else []
    for center, ranking in product(rankings, repeat=2):
        yield CENTER(center) | PHI(Fraction(s.rng.randint(1, 3), 4)) | RANKING(ranking)


def _wins(m: int, count: Callable[[int, int], Exact]) -> Input:
    return WINS(tuple(tuple(Fraction(a != b and count(a, b)) for b in range(m)) for a in range(m)))


def _leagues(s: Sampler) -> Iterator[Flagged]:
    """Dense and sparse ones; and among few labels, those on which an iteration is slow."""
    m, place, draw = s.m, s.order(), s.rng.randint
    yield "transposed-relation", _wins(m, lambda a, b: draw(1, 9) + 9 * (place[a] < place[b]))
    yield "certainty", _wins(m, lambda a, b: draw(0, 1) * draw(1, 9) + ((a + 1) % m == b))
    yield "unranked-labels", _wins(m, lambda a, b: draw(1, 9) * ((place[a] - place[b]) % 2))
    if m <= 6:
        yield "ties", _wins(m, lambda a, b: 1 + a + b)
        yield "many-voters", _wins(m, lambda a, b: draw(100, 999))
        yield "certainty", _wins(m, lambda a, b: draw(1, 3) * (30 if place[a] == 0 else 1))
        ladder = _wins(m, lambda a, b: {1: 1, -1: draw(2, 4)}.get(place[a] - place[b], 0))
        yield "local-optimum", ladder


def _relative(p: Fraction) -> Fraction:
    """The scale of a probability: itself, times the size of the logarithm that it may come from."""
    return p * (2 + p.denominator.bit_length() - p.numerator.bit_length())


def _weights(x: Input) -> dict[int, Fraction]:
    """Each draw adds up the weights, and makes the fractions of the result longer."""
    weights, draws = x[STRENGTHS], len(x[TOP])
    work.require_additions(x.m * draws, weights, "adding the weights")
    largest = max((abs(weight.numerator) for weight in weights), default=0)
    bits = work.common_bits(weights) + (x.m * largest).bit_length()
    work.require_steps(x.m * draws * (5 + draws * bits * (bits + 30) / 50_000), "the draws")
    return dict(enumerate(weights))


def _plackett_luce(x: Input) -> Fraction:
    return exactrank.plackett_luce_probability(_weights(x), x[TOP])


def _mallows(x: Input) -> Fraction:
    """The normalising constant has a power m(m - 1)/2 of phi."""
    bits = min(x.m**2 // 2 * x[PHI].denominator.bit_length(), 10**9)
    work.require_steps(bits**2 / 50_000, "the powers of phi")
    return exactrank.mallows_probability(x[CENTER], x[PHI], x[RANKING])


def _games(wins: Sequence[Sequence[Fraction]], label: int) -> Exact:
    return sum(wins[label]) + sum(row[label] for row in wins)


def _unreached(wins: Sequence[Sequence[Fraction]]) -> tuple[int, int] | None:
    """Two labels such that no chain of wins leads from the first to the second, if any."""
    reach = reachable([[b for b, n in enumerate(row) if n] for row in wins])
    pairs = permutations(range(len(wins)), 2)
    return next(((a, b) for a, b in pairs if not reach[a] >> b & 1), None)


_DIGITS, _NEWTON_STEPS = 40, 200
_TOO_FAR = "the wins are too far apart for their weights to be found"


def bradley_terry(wins: Sequence[Sequence[Exact]]) -> list[Fraction]:
    """The likeliest weights, which sum to 1, if label a beat label b `wins[a][b]` times.

    There `bradley_terry_gradient` is 0. As they are mostly irrational, these are fractions at which
    its entry for a label is at most 10⁻³⁰ of that label's games; short ones at which it is 0, if
    there are any. Newton's method suggests them, and fractions confirm them.
    """
    won = checks.win_matrix(wins)
    if pair := _unreached(won):
        gap = f"no chain of wins leads from label {pair[0]} to {pair[1]}"
        raise InvalidInputError(f"{gap}, so no estimate is finite")
    with localcontext(Context(prec=2 * _DIGITS)):
        fitted = _newton([[Decimal(n.numerator) / n.denominator for n in row] for row in won])
        near = [Fraction(Context(prec=_DIGITS).divide(w, sum(fitted))) for w in fitted]
    near[near.index(max(near))] += 1 - sum(near)
    short = [w.limit_denominator(10**12) or w for w in near]
    for weights, share in ((short, 0), (near, Fraction(1, 10**30))):
        gradient = enumerate(exactrank.bradley_terry_gradient(won, weights))
        if sum(weights) == 1 and all(abs(g) <= share * _games(won, a) for a, g in gradient):
            return weights
    raise LimitError(_TOO_FAR)


def _newton(won: list[list[Decimal]]) -> list[Decimal]:
    """In the log weights, with the last one fixed.

    A step that changes no ratio of two that met by more than a factor e raises the likelihood.
    """
    m, w = len(won), [Decimal(1)] * len(won)
    met = [(a, b) for a in range(m) for b in range(m) if won[a][b] or won[b][a]]
    for _ in range(_NEWTON_STEPS):
        rows = [[Decimal(0)] * (m + 1) for _ in range(m)]  # less the Hessian, then the gradient
        for a, b in met:
            p, q = w[a] / (w[a] + w[b]), w[b] / (w[a] + w[b])
            rows[a][b] = -(won[a][b] + won[b][a]) * p * q
            rows[a][a] -= rows[a][b]
            rows[a][m] += won[a][b] * q - won[b][a] * p
        for a in range(m - 1):
            if not (pivot := rows[a][a]):
                raise LimitError(_TOO_FAR)
            top = [x / pivot for x in rows[a]]
            rows = [[x - row[a] * y for x, y in zip(row, top, strict=True)] for row in rows]
            rows[a] = top
        step = [*(row[m] for row in rows[:-1]), Decimal(0)]
        longest = max((step[a] - step[b]).copy_abs() for a, b in met)
        if longest < Decimal(10) ** -_DIGITS:
            return w
        w = [w[a] * (step[a] / max(Decimal(1), longest)).exp() for a in range(m)]
    raise LimitError(_TOO_FAR)


def _fit(x: Input) -> Value:
    work.require_additions(10 * x.m**3, chain(*x[WINS]), "the fit")
    return bradley_terry(x[WINS])


def _misread_wins(name: str, meaning: str, count: Callable[[Wins, int, int], Exact]) -> KnownBug:
    """The bug of fitting the weights as if a had beaten b `count(wins, a, b)` times."""
    return KnownBug(name, meaning, lambda x: _wins(x.m, partial(count, x[WINS])))


_fixed_point = partial(_misread_wins, "wrong fixed point")
_ROUGHLY = replace(TOLERANCES["float64"], regret=Fraction(1, 100))
_FIT_BUGS = [
    _misread_wins(
        Cause.TRANSPOSED, "entry [i][j] is taken for the wins of j", lambda w, a, b: w[b][a]
    ),
    # If each label beats every other equally often, its weight is in proportion to that number.
    _fixed_point("the weights go by the total wins", lambda w, a, b: sum(w[a])),
    _fixed_point(
        "the weights go by the share of games won",
        lambda w, a, b: Fraction(sum(w[a]), _games(w, a)),
    ),
    _fixed_point("a prior adds 1 to each count", lambda w, a, b: w[a][b] + 1),
    _fixed_point("a prior adds 1/2 to each count", lambda w, a, b: w[a][b] + HALF),
    KnownBug("not converged", "it is near: it stops early, or has a prior", tolerance=_ROUGHLY),
]
_OF_THE_LOSS = "it is the gradient of the negative logarithm"

_FALLING = STRENGTHS(numbers(3, 2, 1)) | TOP((0, 1, 2))  # the probability is 1/3
_DRAWS = Cases(
    _draws,
    _every_top,
    _FALLING,
    invalid=[
        ("repeated-label", {"top": [0, 0]}),
        ("out-of-range", {"top": [3]}),
        ("out-of-range", {"weights": numbers(3, -1, 1)}),
    ],
    fixed=[("reversed-order", _FALLING)],
    precondition=lambda x: bool(x[TOP]),
)
_ABC = Ranking.from_order([0, 1, 2])
_DISPERSIONS = Cases(
    _dispersions,
    _every_ranking,
    CENTER(_ABC) | PHI(HALF) | RANKING(_ABC.reversed()),
    invalid=[
        ("repeated-label", {"ranking": {"order": [0, 0, 1]}}),
        ("different-labels", {"center": {"order": [0, 1]}}),
        ("out-of-range", {"phi": -HALF}),
    ],
)
_THREE_TO_ONE = WINS((numbers(0, 3), numbers(1, 0)))
_LEAGUES = Cases(
    _leagues,
    lambda s: (),
    _THREE_TO_ONE,
    invalid=[
        ("undefined", {"wins": [numbers(0, 3), numbers(0, 0)]}),
        ("out-of-range", {"wins": [numbers(0, 3), numbers(-1, 0)]}),
    ],
    fixed=[("transposed-relation", _THREE_TO_ONE)],
    precondition=lambda x: x.m > 1 and not _unreached(x[WINS]),
)

# The sizes end where exact answers would have more digits than a reply may.
MODELS = (
    Operation(
        "plackett_luce_probability",
        (STRENGTHS, TOP),
        Probability(),
        _plackett_luce,
        Sizes(129, 257, in_vectors=65),
        _DRAWS,
        scale=lambda x: _relative(_plackett_luce(x)),
        variant=("log_weights", _on_log_weights),
    ),
    Operation(
        "plackett_luce_gradient",
        (STRENGTHS, TOP),
        Vector("derivative"),
        lambda x: exactrank.plackett_luce_gradient(_weights(x), x[TOP]).values(),
        Sizes(65, 129, in_vectors=33),
        _DRAWS,
        known_bugs=[undone_by(Cause.ANOTHER, _OF_THE_LOSS, lambda x: -x)],
        scale=lambda x: max(1, len(x[TOP])),
        variant=("log_weights", _on_log_weights),
    ),
    Operation(
        "mallows_probability",
        (CENTER, PHI, RANKING),
        Probability(),
        _mallows,
        Sizes(33, 48),
        _DISPERSIONS,
        scale=lambda x: _relative(_mallows(x)),
    ),
    Operation(
        "bradley_terry",
        (WINS,),
        FittedWeights("weight"),
        _fit,
        Sizes(33, 65, least=2, in_vectors=17),
        _LEAGUES,
        _FIT_BUGS,
    ),
)
