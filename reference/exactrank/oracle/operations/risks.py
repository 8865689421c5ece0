"""The operations on a distribution over rankings."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain

from exactrank import Distribution, Ranking, expected_loss, marginals, risk_minimizers
from exactrank.errors import require_within
from exactrank.losses import RANKING_LOSSES
from exactrank.oracle.json_values import MAX_RELATION_LABELS
from exactrank.oracle.kinds.answer import Question, Solution
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Matrix, Narrowing, Number, overflows
from exactrank.oracle.kinds.orders import by_least
from exactrank.oracle.kinds.rankings import DISTRIBUTION, LOSS, PREDICTED
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import (
    Operation,
    Sizes,
    matrix_sizes,
    number,
    usual_rounds,
)
from exactrank.oracle.operations.ranking_cases import DISTRIBUTIONS, distributions
from exactrank.scalar import exact


def _distribution(x: Input) -> Distribution[Ranking[int]]:
    probabilities = [p for _, p in x[DISTRIBUTION]]
    work.require(len(probabilities), probabilities, "adding the probabilities")
    work.require_short_denominator(probabilities)
    return Distribution(x[DISTRIBUTION])


def _marginals(x: Input) -> Solution:
    distribution, outcomes = _distribution(x), x[DISTRIBUTION]
    require_within(x.m, MAX_RELATION_LABELS, "labels in a relation")
    work.require((len(outcomes) + 4) * x.m**2, [p for _, p in outcomes], "the marginals")
    return Solution(tuple(chain(*marginals(distribution).matrix)))


def _risk(x: Input, predicted: Ranking[int]) -> Fraction:
    return expected_loss(_distribution(x), RANKING_LOSSES[x[LOSS]], predicted)


def _narrowed_risk(narrow: Narrowing, right: Fraction, q: Question) -> Fraction | int:
    loss, predicted = RANKING_LOSSES[q.input[LOSS]], q.input[PREDICTED]
    return sum(p * narrow(loss(predicted, y)) for y, p in q.input[DISTRIBUTION])


def _risk_minimizers(x: Input) -> Solution:
    distribution = _distribution(x)
    work.require_enumeration(distribution)
    optima = risk_minimizers(distribution, RANKING_LOSSES[x[LOSS]].function)
    return Solution((_risk(x, optima.first()),), optima)


def _largest_loss(x: Input) -> int:
    return max(1, RANKING_LOSSES[x[LOSS]].largest(x.m))


def _few_rounds(m: int, thorough: bool) -> int:
    """Each case takes m! steps to judge."""
    return usual_rounds(m, thorough) if m <= 5 else 3 if thorough and m < 8 else 1


RISKS = (
    Operation(
        "marginals",
        (DISTRIBUTION,),
        Matrix("P(j before i)"),
        solve=_marginals,
        scale=lambda x: 1,
        sizes=matrix_sizes(257, 513),
        cases=DISTRIBUTIONS,
    ),
    Operation(
        "risk",
        (DISTRIBUTION, LOSS, PREDICTED),
        Number(),
        solve=lambda x: number(_risk(x, x[PREDICTED])),
        scale=_largest_loss,
        sizes=Sizes(1861, 8193),
        cases=DISTRIBUTIONS,
        confusions=tuple(overflows(_narrowed_risk)),
    ),
    Operation(
        "risk_minimizers",
        (DISTRIBUTION, LOSS),
        by_least("risk", _risk),
        solve=_risk_minimizers,
        scale=_largest_loss,
        sizes=Sizes(7, 8),
        cases=replace(
            DISTRIBUTIONS,
            drawn=partial(distributions, all_kinds_up_to=6, long_up_to=5),
            rounds=_few_rounds,
        ),
    ),
)


def minimizers_of(loss: Callable[[Ranking[int], Ranking[int]], Fraction | int]) -> Operation:
    """`risk_minimizers` for a loss of the user's own."""

    def risk(x: Input, predicted: Ranking[int]) -> Fraction:
        return expected_loss(_distribution(x), loss, predicted)

    def solve(x: Input) -> Solution:
        optima = risk_minimizers(_distribution(x), loss)
        return Solution((risk(x, optima.first()),), optima)

    def scale(x: Input) -> Fraction:
        """Its largest value is not known, but is usually that of a ranking or its reverse."""
        losses = (loss(guess, y) for y, _ in x[DISTRIBUTION] for guess in (y, y.reversed()))
        return max(abs(exact(value, "the value of the loss")) for value in losses) or Fraction(1)

    return replace(
        RISKS[-1], fields=(DISTRIBUTION,), result=by_least("risk", risk), solve=solve, scale=scale
    )
