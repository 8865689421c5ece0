"""The probabilities of the Plackett-Luce and Mallows models, and their cases."""

from collections.abc import Iterator, Set
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product
from operator import neg

import exactrank
from exactrank import Ranking, all_rankings
from exactrank.oracle.kinds.answer import ANOTHER, KnownBug, Solution
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.models import CENTER, PHI, RANKING, STRENGTHS, TOP, overflows_as_a_float
from exactrank.oracle.kinds.numeric import Probability, Vector
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import Cases, Flagged, Operation, Sampler, Sizes, number
from exactrank.oracle.operations.scores import numbers


def _relative(p: Fraction) -> Fraction:
    """The scale of a probability: itself, times the size of the logarithm that it may come from."""
    return p * (2 + p.denominator.bit_length() - p.numerator.bit_length())


def _weights(x: Input) -> dict[int, Fraction]:
    """Each draw adds up the weights, and makes the fractions of the result longer."""
    weights, draws = x[STRENGTHS], len(x[TOP])
    work.require(x.m * draws, weights, "adding the weights")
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
            yield (
                flag,
                STRENGTHS(tuple(w * unit for w in weights)) | TOP(s.rng.choice((order, some))),
            )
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
        return operation.scale(x) * (16 if overflows_as_a_float(x[STRENGTHS]) else 1)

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
    rankings = list(all_rankings(range(s.m))) if s.m <= 4 else []
    for center, ranking in product(rankings, repeat=2):
        yield CENTER(center) | PHI(Fraction(s.rng.randint(1, 3), 4)) | RANKING(ranking)


_FALLING = STRENGTHS(numbers(3, 2, 1)) | TOP((0, 1, 2))  # the probability is 1/3
_DRAWS = Cases(
    [("reversed-order", _FALLING)],
    _draws,
    _every_top,
    _FALLING,
    [
        ("repeated-label", {"top": [0, 0]}),
        ("out-of-range", {"top": [3]}),
        ("out-of-range", {"weights": list(numbers(3, -1, 1))}),
    ],
    wanted=lambda x: bool(x[TOP]),
)
_OF_THE_LOSS = "it is the gradient of the negative logarithm"
_ABC = Ranking.from_order([0, 1, 2])
_DISPERSIONS = Cases(
    (),
    _dispersions,
    _every_ranking,
    CENTER(_ABC) | PHI(Fraction(1, 2)) | RANKING(_ABC.reversed()),
    [
        ("repeated-label", {"ranking": {"order": [0, 0, 1]}}),
        ("different-labels", {"center": {"order": [0, 1]}}),
        ("out-of-range", {"phi": Fraction(-1, 2)}),
    ],
)

# The sizes end where exact answers would have more digits than a reply may.
MODELS = (
    Operation(
        "plackett_luce_probability",
        (STRENGTHS, TOP),
        Probability(),
        solve=lambda x: number(_plackett_luce(x)),
        scale=lambda x: _relative(_plackett_luce(x)),
        sizes=Sizes(129, 257, in_vectors=65),
        cases=_DRAWS,
        variants={"log_weights": _on_log_weights},
    ),
    Operation(
        "plackett_luce_gradient",
        (STRENGTHS, TOP),
        Vector("derivative"),
        solve=lambda x: Solution(
            tuple(exactrank.plackett_luce_gradient(_weights(x), x[TOP]).values())
        ),
        scale=lambda x: max(1, len(x[TOP])),
        sizes=Sizes(65, 129, in_vectors=33),
        cases=_DRAWS,
        variants={"log_weights": _on_log_weights},
        known_bugs=[
            KnownBug(ANOTHER, _OF_THE_LOSS, corrected=lambda q, answer: answer.each_number(neg))
        ],
    ),
    Operation(
        "mallows_probability",
        (CENTER, PHI, RANKING),
        Probability(),
        solve=lambda x: number(_mallows(x)),
        scale=lambda x: _relative(_mallows(x)),
        sizes=Sizes(33, 48),
        cases=_DISPERSIONS,
    ),
)
